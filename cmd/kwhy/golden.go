package main

import "github.com/spf13/cobra"

func newGoldenCommand() *cobra.Command { return &cobra.Command{Use: "golden"} } // PENDING
