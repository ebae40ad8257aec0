package main

import "github.com/spf13/cobra"

func newEditsCommand() *cobra.Command { return &cobra.Command{Use: "edits"} } // PENDING
