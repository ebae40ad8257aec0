package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const refsManifests = `
{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{env: [{valueFrom: {secretKeyRef: {name: 'a"]<b>', key: k}}}]}]}}
---
{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: s}}`

func parserFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRefsWritesEachFormatWithNamesEscaped(t *testing.T) {
	for format, want := range map[string]string{
		"text": `bitnami.com/v1alpha1/SealedSecret/default/s
  <- v1/Secret/default/s  (sealedSecret)  not declared
v1/Pod/default/p
  -> v1/Secret/default/a"]<b>  (env, key k)  not declared
`,
		"dot": `digraph refs {
  rankdir=LR;
  node [shape=box];
  n1 [label="SealedSecret\ndefault/s"];
  n2 [label="Secret\ndefault/s", style=dashed];
  n2 -> n1 [label="sealedSecret"];
  n3 [label="Pod\ndefault/p"];
  n4 [label="Secret\ndefault/a\"]<b>", style=dashed];
  n3 -> n4 [label="env"];
}
`,
		"mermaid": `flowchart LR
  n1["SealedSecret<br>default/s"]
  n2["Secret<br>default/s"]:::unseen
  n2 -->|"sealedSecret"| n1
  n3["Pod<br>default/p"]
  n4["Secret<br>default/a#34;#93;#60;b#62;"]:::unseen
  n3 -->|"env"| n4
  classDef missing stroke:#c00,stroke-dasharray:4
  classDef unseen stroke-dasharray:4
`,
	} {
		got := kwhyWithInput(t, refsManifests, "refs", "-", "--no-background", "-o", format).expect(t, 0)
		if difference := cmp.Diff(want, got.stdout); difference != "" {
			t.Errorf("%s (-want +got):\n%s", format, difference)
		}
	}
}

func TestRefsJSONHasEveryListEvenIfEmpty(t *testing.T) {
	got := strings.Join(strings.Fields(kwhyWithInput(t, refsManifests, "refs", "-", "-o", "json").expect(t, 0).stdout), "")
	want := `{"from":"v1/Pod/default/p","to":"v1/Namespace//default","labels":["namespace"],"tags":[],"attributes":[{"origin:source":"template"}],"reverse":false,`
	if !strings.Contains(got, want) {
		t.Errorf("the JSON lacks %s:\n%s", want, got)
	}
}

func TestRefsRefusesAnUnknownNamespace(t *testing.T) {
	kwhyWithInput(t, refsManifests, "refs", "-", "--only-namespace", "defaxlt").expect(t, 2, `did you mean "default"`)
}

func TestABadParserIsReportedBeforeAnySourceIsRead(t *testing.T) {
	rules := parserFile(t, "ref-parsers:\n  - cel: nxme == ''")
	kwhy(t, "refs", "no-such-source", "--parsers", rules).expect(t, 2, "rules.yaml:2:10: undeclared reference")
}

func TestAParserThatFailsOnAnObjectEndsRefs(t *testing.T) {
	rules := parserFile(t, "ref-parsers:\n  - {kind: Pod, pick: [entity.spec]}")
	kwhyWithInput(t, refsManifests, "refs", "-", "--parsers", rules).expect(t, 2, "rules.yaml:2: the rule failed on Pod default/p")
}

func TestARunawayParserNamesTheFlagThatRaisesItsLimit(t *testing.T) {
	rules := parserFile(t, "ref-parsers:\n  - {kind: Pod, cel: 'lists.range(200).all(n, name != string(n))', pick: ['[]']}")
	for _, command := range [][]string{{"refs", "-"}, {"analyze", "-"}, {"tree", "pod/p", "-f", "-"}} {
		kwhyWithInput(t, refsManifests, append(command, "--parsers", rules)...).expect(t, 0)
		kwhyWithInput(t, refsManifests, append(command, "--parsers", rules, "--max-cel-cost", "100")...).expect(t, 2, "--max-cel-cost")
	}
}

func TestAParserCannotCarryASecretIntoTheOutput(t *testing.T) {
	rules := parserFile(t, `
ref-parsers:
  - gvk: v1/Secret
    pick:
      - >-
        entity.data.map(k, [entity.data[k], string(base64.decode(entity.data[k]))]).flatten().filter(v, v.size() < 99)
          .map(v, refBuilder().outgoing(id(gvk, ns, name)).desc(v).attribute('value', v))`)
	if got := kwhy(t, "refs", shopGetAll, "--parsers", rules, "-o", "json").expect(t, 0, "MASKED"); strings.Contains(got.stdout, "do-not-print") {
		t.Error("a secret is in the output")
	}
}
