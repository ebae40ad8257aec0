package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"kwhy.dev/kwhy/analyze"
	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
	"kwhy.dev/kwhy/report/internal/layout"
)

func TestTheTextReportGivesTheAnswerFirst(t *testing.T) {
	web := result.Ref{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}
	argo := result.Management{Reconciler: "argocd", Mode: result.SelfHealing}
	report := &result.Report{
		Summary: result.Summary{Objects: 12, Errors: 1},
		Cluster: result.Cluster{Version: "v1.34.3", Nodes: 1, Namespaces: 2},
		Sources: []snapshot.Source{{Name: "b.tgz", Layout: snapshot.LayoutTroubleshoot, Objects: 12, Truncated: true}},
		Findings: []result.Finding{{
			Check: "crash-loop", Severity: result.Error, Subject: web, Message: "It crashes.", Fix: "Run `kwhy logs web`.",
			Evidence: []string{"exit code 1"}, Location: result.Location{File: "web.json", Line: 3},
		}},
		Edits: []result.Edit{
			{Object: web, Path: "spec.paused", Outcome: result.Kept, Reconciler: "argocd"},
			{Object: web, Path: "spec.replicas", Outcome: result.Reverted, Reconciler: "argocd"},
		},
		Analyzers: []result.AnalyzerResult{
			{Title: "Version", Status: result.AnalyzerPass, Message: "Fine.", Origins: []string{"a.yaml:7"}},
			{Title: "Nodes", Status: result.AnalyzerFail, Message: "Too few.", Origins: []string{"a.yaml:9", "b.yaml:2"}},
		},
		SpecConflicts: []result.SpecConflict{{Message: "Two analyzers are named Nodes.", Origins: []string{"a.yaml:9", "c.yaml:4"}}},
		Applications: []result.Application{{Name: "store", Namespace: "shop", Workloads: []result.Workload{
			{Ref: web, Health: result.Failing, Status: "0/2 ready", Management: argo},
		}}},
		Gaps:     []string{"Secrets were not collected."},
		Problems: []snapshot.Problem{{File: "pods.json", Line: 8, Message: "the file ends early"}},
	}
	want := `kwhy report on b.tgz

INCOMPLETE: b.tgz is truncated. This report covers only what came before the cut; ask for the file
again.

1 error in 12 objects; 1 analyzer result failed; 1 manual edit at risk; 1 problem with the input.

Cluster  Kubernetes v1.34.3, 1 node, 2 namespaces
Loaded   b.tgz: Troubleshoot bundle, 12 objects

FINDINGS
ERROR Deployment shop/web (crash-loop)
  It crashes.
  Seen   exit code 1
  Fix    Run 'kwhy logs web'.
  Where  web.json:3

MANUAL EDITS
FATE      RECONCILER  OBJECT               FIELD
reverted  argocd      Deployment shop/web  spec.replicas
kept      argocd      Deployment shop/web  spec.paused

ANALYZERS
2 results: 1 fail, 1 pass.

STATUS  RESULT (ORIGIN)
fail    Nodes: Too few. (a.yaml:9 and b.yaml:2)
pass    Version: Fine. (a.yaml:7)

SPEC CONFLICTS
- Two analyzers are named Nodes.
  a.yaml:9, c.yaml:4

APPLICATIONS

Namespace shop
APP    WORKLOAD        MANAGED BY             STATE
store  Deployment web  argocd (self-healing)  failing: 0/2 ready

WHAT THE SNAPSHOT COULD NOT SHOW
- Secrets were not collected.

PROBLEMS WITH THE INPUT
- pods.json:8: the file ends early
`
	var doc layout.Doc
	describeReport(&doc, report)
	if diff := cmp.Diff(strings.ReplaceAll(want, "'", "`"), doc.Terminal(0, false)); diff != "" {
		t.Error(diff)
	}
}

func TestALongReportIsCutSaysSoAndKeepsTheRareFinding(t *testing.T) {
	a := analyzeSnapshot(t, crashingPods(t, numberedNames(200), "", ""), analyze.Options{})
	a.report.Findings = append(a.report.Findings, result.Finding{Check: "rare", Severity: result.Error, Message: "The only one."})
	text := a.as(t, Text)
	for _, want := range []string{"The only one.", "Not shown: 171 more findings (171 crash-loop).", "200 failing", "Not shown: 180 more workloads."} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q:\n%s", want, text)
		}
	}
}

func TestMarkupAndSecretsReachNoReport(t *testing.T) {
	a := analyzeMarkup(t)
	var rendered strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(a.as(t, Markdown)), &rendered); err != nil {
		t.Fatal(err)
	}
	if outsideCode := regexp.MustCompile(`<code>[^<]*</code>`).ReplaceAllString(rendered.String(), ""); strings.ContainsAny(outsideCode, "@#") {
		t.Errorf("the Markdown has a mention or a reference: %s", outsideCode)
	}
	page := a.as(t, HTML)
	for name, test := range map[string]struct {
		output string
		never  []string
	}{
		"text":          {a.as(t, Text), []string{"\x1b", "\u202e"}},
		"Markdown":      {rendered.String(), []string{"\x1b", "\u202e", "<a ", "<img", "raw HTML omitted"}},
		"HTML":          {page, []string{"\x1b", "\u202e", "<img", `href="javascript`}},
		"embedded data": {embeddedText(t, page), nil},
	} {
		if !strings.Contains(test.output, "onerror=alert(1)") {
			t.Errorf("%s lost the text", name)
		}
		for _, never := range append(test.never, "do-not-print") {
			if before, _, found := strings.Cut(test.output, never); found {
				t.Errorf("%s has %q after %q", name, never, before[max(len(before)-80, 0):])
			}
		}
	}
}
