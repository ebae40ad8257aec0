package main

import (
	"github.com/spf13/cobra"

	"kwhy.dev/kwhy/analyze"
	"kwhy.dev/kwhy/report"
)

func newRefsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refs SOURCE...",
		Short: "List the references between objects",
		Long: `List the edges of the reference graph: those of the built-in rules, and of the files given with
--parsers, which are in Hydra's ref-parser format. In text, A -> B means that A depends on B, and
A <- B that B depends on A.`,
		Example: `  kwhy refs ./manifests
  kwhy refs bundle.tar.gz --parsers queues.yaml -o json
  kwhy refs bundle.tar.gz --only-namespace orders --no-background -o dot | dot -Tsvg > orders.svg`,
	}
	in := addInputFlags(cmd)
	out := addOutputFlags(cmd, report.Text, report.JSON, report.YAML, report.DOT, report.Mermaid)
	var filter analyze.EdgeFilter
	cmd.Flags().StringSliceVar(&filter.Namespaces, "only-namespace", nil, "keep the edges with an end in this `namespace` (repeatable)")
	cmd.Flags().BoolVar(&filter.NoBackground, "no-background", false, "leave out the edges to owners, Namespaces, CRDs and Events")
	cmd.RunE = func(cmd *cobra.Command, sources []string) error {
		run, err := in.open(cmd, sources...)
		if err != nil {
			return err
		}
		references, err := run.Analysis.References(cmd.Context(), filter)
		if err != nil {
			return err
		}
		warnOfFailedRules(cmd.ErrOrStderr(), references.Problems)
		return out.write(cmd, run, func(w report.Writer) error { return w.References(references) })
	}
	return cmd
}
