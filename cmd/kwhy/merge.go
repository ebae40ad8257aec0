package main

import "github.com/spf13/cobra"

func newMergeCommand() *cobra.Command { return &cobra.Command{Use: "merge"} } // PENDING
