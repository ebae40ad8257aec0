package main

import (
	"strings"
	"testing"
)

func TestCanIAnswersWithItsFirstWordAndExitCode(t *testing.T) {
	const checkout = "--as system:serviceaccount:orders:checkout "
	for _, test := range []struct {
		source, args, answer string
		code                 int
		says                 string
	}{
		{shopBundle, checkout + "get secrets/api-keys", "yes", exitDone, "RoleBinding orders/"},
		{shopBundle, checkout + "get secrets", "no", exitBadNews, "only for these names: api-keys"},
		{shopBundle, checkout + "get cm -A", "no", exitBadNews, "allowed in these namespaces: default and orders"},
		{shopBundle, checkout + "get pods --subresource log -n default", "yes", exitDone, "aggregates ClusterRole system:aggregate-to-view"},
		{shopBundle, "--as checkout get pdos", "no", exitBadNews, "--as system:serviceaccount:orders:checkout"},
		{shopBundle, "--as ann --as-group system:masters delete nodes", "yes", exitDone, "system:masters"},
		{shopDump, checkout + "get cm", "unknown", exitBadNews, "lacks ClusterRoleBindings"},
		{shopBundle, checkout + "get cm -o json", "{", exitDone, `"answer": "yes"`},
		{shopBundle, checkout + "--list", "As", exitDone, "secrets [api-keys]"},
	} {
		t.Run(test.args, func(t *testing.T) {
			got := kwhy(t, append([]string{"can-i", "-f", test.source}, strings.Fields(test.args)...)...).expect(t, test.code, test.says)
			if first, _, _ := strings.Cut(strings.ReplaceAll(got.stdout, "\n", " "), " "); first != test.answer {
				t.Errorf("the first word is %q, want %q", first, test.answer)
			}
		})
	}
}

func TestCanIRefusesAnIncompleteQuestion(t *testing.T) {
	kwhy(t, "can-i", "get", "pods", "-f", shopBundle).expect(t, exitNoAnswer, "name one with --as")
	kwhy(t, "can-i", "get", "--as", "ann", "-f", shopBundle).expect(t, exitNoAnswer, "a verb and a resource")
	kwhy(t, "can-i", "--list", "get", "--as", "ann", "-f", shopBundle).expect(t, exitNoAnswer, "--list shows everything")
	kwhy(t, "can-i", "get", "/healthz", "--subresource", "log", "--as", "ann", "-f", shopBundle).expect(t, exitNoAnswer, "a URL has no --subresource")
}
