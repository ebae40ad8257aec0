package main

import (
	"github.com/spf13/cobra"

	"kwhy.dev/kwhy/report"
)

func newEditsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edits SOURCE...",
		Short: "List every manual edit, and whether it will vanish or linger",
		Long: `List every change made by hand that is still present: with which tool, when, and whether it will be
reverted, lost at the next deploy, or kept. Edits are read from managedFields. Creating or applying
an object is no edit, and neither is a controller's write. A field removed by hand leaves no trace.`,
		Example: `  kwhy edits bundle.tar.gz
  kubectl get deploy,cm -A -o yaml --show-managed-fields | kwhy edits - -o json`,
	}
	in := addInputFlags(cmd)
	out := addOutputFlags(cmd, report.Text, report.JSON, report.YAML, report.Markdown)
	cmd.Flags().StringSliceVar(&in.settings.Analysis.OnlyNamespaces, "only-namespace", nil, "list only this `namespace` (repeatable)")
	cmd.RunE = func(cmd *cobra.Command, sources []string) error {
		run, err := in.open(cmd, sources...)
		if err != nil {
			return err
		}
		return out.write(cmd, run, func(w report.Writer) error { return w.Edits(run.Analysis.EditList()) })
	}
	return cmd
}
