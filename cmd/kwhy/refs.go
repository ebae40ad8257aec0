package main

import "github.com/spf13/cobra"

func newRefsCommand() *cobra.Command { return &cobra.Command{Use: "refs"} } // PENDING
