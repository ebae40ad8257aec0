package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"kwhy.dev/kwhy/report"
)

func newLogsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs (POD | KIND/NAME) [CONTAINER]",
		Short: "Print a container's log, as kubectl logs does",
		Long: `Print the log of a container, as far as the snapshot holds it, with secrets masked. For a workload or
a Service, the first of its Pods that has a log is taken. A support bundle has only the logs of
unhealthy Pods and those that its spec asked for.`,
		Example: `  kwhy logs deployment/importer --tail 20 -f bundle.tar.gz
  kwhy logs importer-5d8f7c9b6-x2x4k -c main --previous -f bundle.tar.gz
  kwhy logs -l app=importer -n orders --prefix -f bundle.tar.gz`,
	}
	in := addInputFlags(cmd)
	cmd.ValidArgsFunction = in.fromSnapshot(in.completePod)
	out := addOutputFlags(cmd, report.Text)
	var query logQuery
	var view report.LogView
	var selector string
	flags := cmd.Flags()
	flags.StringVarP(&query.container, "container", "c", "", "`name` of the container (default: the Pod's default or first one)")
	flags.BoolVarP(&query.previous, "previous", "p", false, "print the log from before the last restart")
	flags.BoolVar(&query.allContainers, "all-containers", false, "print the logs of all containers")
	flags.BoolVar(&query.allPods, "all-pods", false, "print the logs of all Pods of the workload, with --prefix")
	flags.StringVarP(&selector, "selector", "l", "", "print the logs of all Pods that match this label `selector`")
	flags.IntVar(&view.Tail, "tail", -1, "print only this many `lines` from the end of each log; -1 means all")
	flags.BoolVar(&view.Prefix, "prefix", false, "start each line with its Pod and container")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) > 2 || (len(args) == 0) == (selector == "") {
			return errors.New("name one Pod or workload, as POD or KIND/NAME, or select Pods with -l; name the source with -f")
		}
		if query.selector, err = labels.Parse(selector); err != nil {
			return fmt.Errorf("--selector %q: %w", selector, err)
		}
		run, err := in.open(cmd)
		if err != nil {
			return err
		}
		query.snap, query.namespace = run.Snapshot, in.settings.Load.Namespace
		query.notify = func(notice string) { warn(cmd.ErrOrStderr(), "%s", notice) }
		if view.Logs, err = query.find(args); err != nil {
			return err
		}
		view.Snapshot, view.Prefix = run.Snapshot, view.Prefix || query.allPods
		return out.write(cmd, run, func(w report.Writer) error { return w.Logs(cmd.Context(), view) })
	}
	return cmd
}
