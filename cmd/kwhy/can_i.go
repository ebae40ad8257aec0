package main

import "github.com/spf13/cobra"

func newCanICommand() *cobra.Command { return &cobra.Command{Use: "can-i"} } // PENDING
