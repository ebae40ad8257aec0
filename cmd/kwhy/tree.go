package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"kwhy.dev/kwhy/loader/snapshot"
	"kwhy.dev/kwhy/report"
)

func newTreeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tree KIND NAME",
		Short: "Show what is above an object, what it needs, and what uses it",
		Long: `Show an object's owners and managers above it, and below it what it uses, what uses it, what it
manages and its children, across namespaces and scopes. A subtree is printed once.`,
		Example: `  kwhy tree deployment checkout -n orders -f bundle.tar.gz
  kwhy tree configmap/checkout-config -f bundle.tar.gz
  kwhy tree application cart --depth 1 -f bundle.tar.gz`,
	}
	in := addInputFlags(cmd)
	cmd.ValidArgsFunction = in.fromSnapshot(in.completeObject)
	out := addOutputFlags(cmd, report.Text, report.JSON, report.YAML, report.Markdown)
	depth := cmd.Flags().Int("depth", 0, "show this many `levels` below the object (default: all)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *depth < 0 {
			return errors.New("--depth cannot be negative")
		}
		run, o, err := in.openObject(cmd, args)
		if err != nil {
			return err
		}
		tree, err := run.Analysis.Tree(cmd.Context(), o, *depth)
		if err != nil {
			return err
		}
		warnOfFailedRules(cmd.ErrOrStderr(), tree.Problems)
		return out.write(cmd, run, func(w report.Writer) error { return w.Tree(tree) })
	}
	return cmd
}

func warnOfFailedRules(stderr io.Writer, problems []snapshot.Problem) {
	for _, problem := range problems {
		warn(stderr, "warning: %s:%d: %s", problem.File, problem.Line, problem.Message)
	}
}
