package main

import "github.com/spf13/cobra"

func newRedactCommand() *cobra.Command { return &cobra.Command{Use: "redact"} } // PENDING
