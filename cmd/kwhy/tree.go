package main

import "github.com/spf13/cobra"

func newTreeCommand() *cobra.Command { return &cobra.Command{Use: "tree"} } // PENDING
