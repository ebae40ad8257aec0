package main

import (
	"errors"

	"github.com/spf13/cobra"

	"kwhy.dev/kwhy/analyze"
	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/report"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain KIND NAME [--field PATH [--to VALUE] | --delete]",
		Short: "Tell who reconciles an object, and whether an edit will survive",
		Long: `Tell one object's story: who owns it, who reconciles it, where its source of truth is, what it needs
and what it may do. With --field or --delete, give the fate of that edit, where to make it so that it
lasts, and the command that pauses the reconciler.

  reverted      undone with nobody acting
  next-deploy   stays until someone deploys, syncs, upgrades, resumes or restarts
  conflict      stays, and makes the next deploy fail until that is forced
  kept          stays, through a redeploy too
  rejected      refused by the API server
  unknown       cannot be judged from this snapshot`,
		Example: `  kwhy explain deployment web -f bundle.tar.gz
  kwhy explain deploy/web --field 'spec.template.spec.containers[name=main].image' -f bundle.tar.gz
  kwhy explain deploy sorter -n orders --field spec.replicas --to 0 -f bundle.tar.gz
  kwhy explain cm banners --delete -f bundle.tar.gz -o json`,
	}
	in := addInputFlags(cmd)
	cmd.ValidArgsFunction = in.fromSnapshot(in.completeObject)
	out := addOutputFlags(cmd, report.Text, report.JSON, report.YAML, report.Markdown)
	var question analyze.Question
	flags := cmd.Flags()
	flags.StringVar(&question.Field, "field", "", "ask about editing the field at this `path`, or adding it")
	flags.StringVar(&question.To, "to", "", "the new `value`, as JSON or plain text; null removes the field")
	flags.BoolVar(&question.Delete, "delete", false, "ask about deleting the object")
	flags.StringVar(&question.Manager, "manager", "", "the field `manager` that makes the edit (default kubectl-edit)")
	allFields := flags.Bool("all-fields", false, "list every field and setting, not only the exceptions")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		asked := flags.Changed("field") || question.Delete
		switch {
		case flags.Changed("field") && question.Delete:
			return errors.New("--field and --delete ask two questions; give one")
		case !flags.Changed("field") && (flags.Changed("to") || flags.Changed("manager")):
			return errors.New("--to and --manager go with --field")
		case asked:
			if err := question.Validate(); err != nil {
				return err
			}
		}
		run, o, err := in.openObject(cmd, args)
		if err != nil {
			return err
		}
		var explanation *result.Explanation
		if !asked {
			explanation = run.Analysis.Explain(o)
		} else if explanation, err = run.Analysis.ExplainEdit(o, question); err != nil {
			return err
		}
		return out.write(cmd, run, func(w report.Writer) error { return w.Explanation(explanation, *allFields) })
	}
	return cmd
}
