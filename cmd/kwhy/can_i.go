package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/report"
)

func newCanICommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "can-i VERB RESOURCE[/NAME] --as USER",
		Short: "Say whether RBAC allows a request, and which binding does",
		Long: `Evaluate the snapshot's RBAC as the API server would. The first word is yes, no, or unknown when the
snapshot lacks bindings or a role that could change the answer. The exit code is 0 only for yes.

RESOURCE is typed as for kubectl, or is a URL such as /healthz. A service account is the user
system:serviceaccount:NAMESPACE:NAME. Without -n or -A, the question is about that account's own
namespace, and for other users about default.`,
		Example: `  kwhy can-i get secrets/api-keys --as system:serviceaccount:orders:checkout -f bundle.tar.gz
  kwhy can-i create pods --subresource exec --as alice --as-group developers -n orders -f bundle.tar.gz
  kwhy can-i --list --as system:serviceaccount:shop:web -n shop -f ./chart`,
	}
	in := addInputFlags(cmd)
	out := addOutputFlags(cmd, report.Text, report.JSON, report.YAML, report.Markdown)
	var question accessQuestion
	flags := cmd.Flags()
	flags.StringVar(&question.User, "as", "", "the `user` who asks, such as system:serviceaccount:NAMESPACE:NAME")
	flags.StringArrayVar(&question.Groups, "as-group", nil, "a `group` that the user is in (repeatable)")
	flags.StringVar(&question.Subresource, "subresource", "", "a `subresource`, such as log, exec or scale")
	flags.BoolVarP(&question.everywhere, "all-namespaces", "A", false, "ask about all namespaces at once")
	flags.BoolVar(&question.list, "list", false, "list everything that the user may do")
	flags.BoolVarP(&question.quiet, "quiet", "q", false, "print nothing, and answer with the exit code")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := question.read(args); err != nil {
			return err
		}
		run, err := in.open(cmd)
		if err != nil {
			return err
		}
		if !question.everywhere {
			question.Namespace = cmp.Or(in.settings.Load.Namespace, accountNamespace(question.User), run.Snapshot.Namespace)
		}
		if question.list {
			list := run.Analysis.Permissions(question.User, question.Groups, question.Namespace)
			return out.write(cmd, run, func(w report.Writer) error { return w.Permissions(list) })
		}
		permission := run.Analysis.CanI(question.AccessRequest)
		if !question.quiet {
			if err := out.write(cmd, run, func(w report.Writer) error { return w.Permission(permission) }); err != nil {
				return err
			}
		}
		if permission.Answer != result.Yes {
			return errBadNews
		}
		return nil
	}
	return cmd
}

// accessQuestion is the arguments and flags of can-i.
type accessQuestion struct {
	result.AccessRequest
	everywhere, list, quiet bool
}

func (q *accessQuestion) read(args []string) error {
	switch {
	case q.User == "" && len(q.Groups) == 0:
		return errors.New("who asks? A snapshot has no current user: name one with --as, such as --as system:serviceaccount:NAMESPACE:NAME")
	case q.list && (len(args) > 0 || q.Subresource != "" || q.quiet):
		return errors.New("--list shows everything, so it takes no verb, resource, --subresource or --quiet")
	case q.list:
		return nil
	case len(args) != 2 || args[0] == "" || args[1] == "":
		return errors.New("ask with a verb and a resource, as in: kwhy can-i get secrets/NAME --as USER -f SOURCE; or use --list")
	case strings.HasPrefix(args[1], "/") && q.Subresource != "":
		return errors.New("a URL has no --subresource")
	}
	q.Verb, q.Resource = args[0], args[1]
	return nil
}

func accountNamespace(user string) string {
	if account, ok := strings.CutPrefix(user, "system:serviceaccount:"); ok {
		namespace, _, _ := strings.Cut(account, ":")
		return namespace
	}
	return ""
}
