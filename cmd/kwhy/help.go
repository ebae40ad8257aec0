package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const flagGroupKey = "kwhy-group"

// addFlagGroup adds flags that many commands share, which help lists apart from the command's own.
func addFlagGroup(cmd *cobra.Command, title string, add func(*pflag.FlagSet)) {
	group := pflag.NewFlagSet(title, pflag.ContinueOnError)
	add(group)
	group.VisitAll(func(flag *pflag.Flag) {
		_ = group.SetAnnotation(flag.Name, flagGroupKey, []string{title}) // fails only for an unknown name
	})
	cmd.Flags().AddFlagSet(group)
}
