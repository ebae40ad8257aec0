package main

import (
	"strings"
	"testing"
)

func TestGetListsAsKubectlDoes(t *testing.T) {
	for command, want := range map[string]string{
		"get svc -n orders":                         "NAME       TYPE        CLUSTER-IP      EXTERNAL-IP   PORT(S)   AGE\ncheckout   ClusterIP   10.96.75.117 ",
		"get pvc":                                   "NAMESPACE   NAME      STATUS ",
		"get pvc -n billing -A --no-headers":        "orders   exports   Pending",
		"get deploy,svc checkout -n orders -o name": "deployment.apps/checkout\nservice/checkout\n",
		"get sts/orders-db ds/node-agent -o name":   "statefulset.apps/orders-db\ndaemonset.apps/node-agent\n",
		"get all -n orders":                         "NAME                              READY   STATUS ",
		"get ns -l kubernetes.io/metadata.name=orders --show-labels --no-headers":                                                  "orders   Active ",
		"get deploy importer -o jsonpath={.spec.replicas}":                                                                         "3",
		"get deploy -n orders --field-selector spec.replicas=3 --sort-by .status.readyReplicas -o custom-columns=N:.metadata.name": "N\nimporter\nsorter\n",
	} {
		if got := kwhy(t, append(strings.Fields(command), "-f", shopBundle)...).expect(t, 0).stdout; !strings.HasPrefix(got, want) {
			t.Errorf("%s: got\n%s\nwant it to begin with\n%s", command, got, want)
		}
	}
}

func TestGetTellsNothingFromNotCollected(t *testing.T) {
	kwhy(t, "get", "secrets", "-f", shopBundle).expect(t, 2, "not collected")
	kwhy(t, "get", "hpa,svc", "-n", "orders", "-f", shopBundle).expect(t, 0, "horizontalpodautoscalers were not collected", "service/legacy")
	kwhy(t, "get", "pods", "-n", "default", "-o", "json", "-f", shopBundle).expect(t, 0, "no resources found", `"items": []`)
	kwhy(t, "get", "pods", "-n", "ordrs", "-f", shopBundle).expect(t, 2, `did you mean "orders"`)
	kwhy(t, "get", "pods", "-l", "a in b", "-f", shopBundle).expect(t, 2, "--selector")
}

func TestWhatGetPrintsIsMaskedAndCanBeReadAgain(t *testing.T) {
	for _, format := range []string{"yaml", "json"} {
		printed := kwhy(t, "get", "deploy,secret", "-o", format, "-f", shopGetAll).expect(t, 0, "api-keys").stdout
		for _, hidden := range []string{"do-not-print", "ZG8tbm90LXByaW50", "H4sI", "managedFields"} {
			if strings.Contains(printed, hidden) {
				t.Errorf("the %s holds %s", format, hidden)
			}
		}
		kwhyWithInput(t, printed, "get", "deploy", "importer", "-f", "-").expect(t, 0, "0/3")
	}
	kwhy(t, "get", "deploy", "importer", "-o", "yaml", "--show-managed-fields", "-f", shopBundle).expect(t, 0, "managedFields:")
}

func TestLogsFindsThePodsOfAWorkload(t *testing.T) {
	one := kwhy(t, "logs", "deploy/importer", "--tail", "1", "-f", shopBundle).expect(t, 0, "found 3 Pods")
	if want := "level=error msg=\"dial tcp db:5432: connection refused\"\n"; one.stdout != want {
		t.Errorf("got %q, want %q", one.stdout, want)
	}
	all := kwhy(t, "logs", "deployment", "importer", "--all-pods", "--tail", "1", "-f", shopBundle).expect(t, 0, "[pod/importer-5d4745c695-tflff/main] level=error")
	if strings.Count(all.stdout, "\n") != 3 {
		t.Errorf("got %q, want a line of each Pod", all.stdout)
	}
}

func TestLogsSaysWhatWasNotCollected(t *testing.T) {
	kwhy(t, "logs", "orders-db-0", "-f", shopBundle).expect(t, 2, "not collected", "orders/importer-")
	kwhy(t, "logs", "orders-db-0", "-f", shopGetAll).expect(t, 2, "no logs at all")
	kwhy(t, "logs", "deploy/importer", "-c", "sidecar", "-f", shopBundle).expect(t, 2, "has no container sidecar; it has main")
}
