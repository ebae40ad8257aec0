package main

import "github.com/spf13/cobra"

func newGetCommand() *cobra.Command { return &cobra.Command{Use: "get"} } // PENDING
