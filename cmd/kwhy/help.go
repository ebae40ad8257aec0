package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	flagGroupKey = "kwhy-group"
	helpWidth    = 110
)

// addFlagGroup adds flags that many commands share, which help describes in one place.
func addFlagGroup(cmd *cobra.Command, title string, add func(*pflag.FlagSet)) {
	group := pflag.NewFlagSet(title, pflag.ContinueOnError)
	add(group)
	group.VisitAll(func(flag *pflag.Flag) {
		_ = group.SetAnnotation(flag.Name, flagGroupKey, []string{title}) // fails only for an unknown name
	})
	cmd.Flags().AddFlagSet(group)
}

// flagGroups splits a command's flags by title. Its own have the title "".
func flagGroups(cmd *cobra.Command) (titles []string, groups map[string]*pflag.FlagSet) {
	groups = map[string]*pflag.FlagSet{"": {}}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		title := strings.Join(flag.Annotations[flagGroupKey], "")
		if groups[title] == nil {
			titles, groups[title] = append(titles, title), &pflag.FlagSet{}
		}
		groups[title].AddFlag(flag)
	})
	slices.Sort(titles)
	return titles, groups
}

// describeFlags lists a command's own flags, and the shared ones that its examples use. The rest would bury them.
func describeFlags(cmd *cobra.Command) string {
	titles, groups := flagGroups(cmd)
	for _, title := range titles {
		groups[title].VisitAll(func(flag *pflag.Flag) {
			if slices.Contains(strings.Fields(cmd.Example), "--"+flag.Name) {
				groups[""].AddFlag(flag)
			}
		})
	}
	groups[""].SortFlags = true
	text := strings.TrimRight(flagTable(groups[""]), "\n")
	if len(titles) > 0 {
		text += "\n\nFor the flags on " + strings.Join(titles, ", ") + ", see \"kwhy help flags\"."
	}
	return text
}

func flagTable(flags *pflag.FlagSet) string {
	const optionalValue = "[=true|false]"
	return strings.ReplaceAll(flags.FlagUsagesWrapped(helpWidth), optionalValue, strings.Repeat(" ", len(optionalValue)))
}

// newFlagsTopic describes the shared flags of a command that has them all.
func newFlagsTopic() *cobra.Command {
	model := &cobra.Command{}
	addInputFlags(model)
	text := "Every command that reads a snapshot takes these flags.\n"
	titles, groups := flagGroups(model)
	for _, title := range titles {
		text += fmt.Sprintf("\nFlags on %s:\n%s", title, flagTable(groups[title]))
	}
	return &cobra.Command{Use: "flags", Short: "The flags that many commands share", Long: text}
}

func setUpHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("describeFlags", describeFlags)
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ".LocalFlags.FlagUsages | trimTrailingWhitespaces", "describeFlags .", 1))
	root.AddCommand(newFlagsTopic())
}
