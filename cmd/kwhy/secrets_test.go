package main

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const liveMarks = `uid: u
  creationTimestamp: "2025-12-01T00:00:00Z"
  managedFields:
  - {manager: kubectl-client-side-apply, operation: Update, time: "2025-12-01T00:00:00Z", fieldsV1: {"f:metadata": {"f:annotations": {}}}}
  - manager: kubectl-edit
    operation: Update
    time: "2025-12-02T00:00:00Z"
    fieldsV1:
      f:data: {"f:phrase": {}, "f:smtp_password": {}, "f:app.yaml": {}}
      f:spec: {"f:template": {"f:spec": {"f:containers": {'k:{"name":"main"}': {"f:args": {}, "f:env": {'k:{"name":"STRIPE_KEY"}': {"f:value": {}}}}}}}}`

var (
	toEncode = regexp.MustCompile(`b64<[^>]*>`)
	encoded  = regexp.MustCompile(`[A-Za-z0-9+/]{12,}=*`)
	secret   = regexp.MustCompile(`leak[\w-]+`)
)

func encodeMarked(text string) string {
	return toEncode.ReplaceAllStringFunc(text, func(marked string) string {
		return base64.StdEncoding.EncodeToString([]byte(marked[len("b64<") : len(marked)-1]))
	})
}

// revealed gives an output together with all that is packed into it, in base64 and gzip.
func revealed(output string) string {
	all := []string{output}
	for _, word := range encoded.FindAllString(output, -1) {
		decoded, _ := base64.StdEncoding.DecodeString(word)
		if packed, err := gzip.NewReader(strings.NewReader(string(decoded))); err == nil {
			decoded, _ = io.ReadAll(packed)
		}
		all = append(all, revealed(string(decoded)))
	}
	return strings.Join(all, "\n")
}

func secretsTrial(t *testing.T, marks string) (tr trial, input string) {
	t.Helper()
	text, err := os.ReadFile("testdata/secrets.yaml")
	if err != nil {
		t.Fatal(err)
	}
	input = strings.ReplaceAll(string(text), "# live\n", marks+"\n")
	workAmong(t, map[string]string{"head.yaml": encodeMarked(input), "base.yaml": encodeMarked(strings.ReplaceAll(input, "leak", "leakold"))})
	const container = "spec.template.spec.containers[name=main]"
	return trial{
		source: "head.yaml", base: "base.yaml",
		objects: []string{"deploy/web", "secret/db", "cm/app", "pod/web-1", "event/web.1", "application/shop", "helmrelease/cache"},
		fields:  []string{container + ".args[1]", container + ".env[name=STRIPE_KEY].value", container + ".env[name=OLD_SECRET]", "metadata.annotations"},
	}, input
}

func TestNoSecretReachesAnyOutput(t *testing.T) {
	for role, marks := range map[string]string{"live": liveMarks, "declared": ""} {
		t.Run(role, func(t *testing.T) {
			tr, _ := secretsTrial(t, marks)
			lines := append(tr.commandLines(t),
				[]string{"get", "secret,cm,deploy", "-f", tr.source, "-o", "jsonpath={..*}"},
				[]string{"get", "secret,cm,deploy", "-f", tr.source, "-o", "custom-columns=A:.data.*,B:.metadata.annotations,C:..value"},
				[]string{"get", "secret", "db", "-f", tr.source, "-o", "jsonpath={.data[0]}"},
				[]string{"explain", "secret", "db", "-f", tr.source, "--field", "data.phrase", "--to", "x"},
				[]string{"explain", "deploy", "web", "-f", tr.source, "-f", tr.base, "--all-fields", "-o", "json"},
			)
			for _, args := range lines {
				got := kwhy(t, args...)
				if leaks := secret.FindAllString(revealed(got.stdout+got.stderr), -1); len(leaks) > 0 {
					t.Errorf("%s prints %s", strings.Join(args, " "), slices.Compact(slices.Sorted(slices.Values(leaks))))
				}
			}
		})
	}
}

func TestWhatIsNoSecretStaysReadable(t *testing.T) {
	tr, input := secretsTrial(t, liveMarks)
	harmless := regexp.MustCompile(`keep-\d+`).FindAllString(input, -1)
	kwhy(t, slices.Concat([]string{"get", "-o", "json", "-f", tr.source}, tr.objects)...).expect(t, exitDone, harmless...)
	if page := revealed(kwhy(t, "analyze", tr.source, "-o", "html").stdout); !strings.Contains(page, "keep-01") {
		t.Error("the data that is packed into the HTML report was not searched")
	}
}
