package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// enterProject makes a folder of these files the working directory.
func enterProject(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	writeProject(t, files)
}

func writeProject(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// echoProject has a chart that puts its release and values into a ConfigMap, and a random value into a Secret.
func echoProject(more map[string]string) map[string]string {
	more["chart/Chart.yaml"] = "{apiVersion: v2, name: echo, version: 1.0.0}"
	more["chart/templates/all.yaml"] = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data:
  seen: {{ .Release.Namespace }} {{ .Capabilities.KubeVersion }} {{ range $k, $v := .Values }}{{ $k }}={{ toJson $v }};{{ end }}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: do-not-print-{{ randAlpha 9 }} }
`
	return more
}

func TestGoldenRecordsComparesAndShowsWhatChanged(t *testing.T) {
	enterProject(t, echoProject(map[string]string{
		".kwhy.yaml":           "sources: chart",
		"tests/one/.kwhy.yaml": "{sources: ../../chart, render: {set: {level: info}}}",
		"tests/two/.kwhy.yaml": "{sources: ../../chart, golden: [{file: names.txt, kinds: cm}, {file: login.json, object: secret/login, delete: true}]}",
	}))
	kwhy(t, "golden", "tests").expect(t, 1, "FAIL     one: objects.yaml.golden is missing", "2 cases: 0 passed, 2 failed", "kwhy golden --update tests")
	kwhy(t, "golden", "tests", "--update").expect(t, 0, "updated  one: objects.yaml.golden, report.txt.golden")
	kwhy(t, "golden", ".").expect(t, 0, "ok       tests/one", "2 cases: 2 passed")
	if objects, _ := os.ReadFile("tests/one/objects.yaml.golden"); strings.Contains(string(objects), "do-not-print") || !strings.Contains(string(objects), "# Source: ../../chart/templates/all.yaml") {
		t.Errorf("recorded:\n%s", objects)
	}

	t.Chdir("tests/one")
	kwhy(t, "golden", ".").expect(t, 0, "ok       one")
	writeProject(t, map[string]string{".kwhy.yaml": "{sources: ../../chart, render: {set: {level: debug}}, golden: [{file: objects.yaml}]}"})
	kwhy(t, "golden", "..").expect(t, 1, "one: objects.yaml.golden differs", `-  seen: default v1.37.0 level="info";`, `+  seen: default v1.37.0 level="debug";`,
		"report.txt.golden is no longer recorded", "1 passed, 1 failed")
	kwhy(t, "golden", "..", "--update").expect(t, 0, "2 cases: 1 updated")
	kwhy(t, "golden", "..").expect(t, 0)
}

func TestGoldenFailsWithoutCases(t *testing.T) {
	t.Chdir(t.TempDir())
	kwhy(t, "golden", ".").expect(t, 2, "has no case")
	kwhy(t, "golden", ".", "--update").expect(t, 2, "has no case")
	kwhy(t, "golden", "absent").expect(t, 2, "absent is not a folder of cases")
	kwhy(t, "golden").expect(t, 2, "name the folder")
}

func TestGoldenRefusesARecordThatItCannotMake(t *testing.T) {
	for record, want := range map[string]string{
		"{file: ../report.txt}":                         ".kwhy.yaml:3: file must be a name without a folder",
		"{file: report.pdf}":                            "the extension of report.pdf must be one of",
		"{file: reprot.txt}":                            `did you mean "report"?`,
		"{file: a.txt, record: explain}":                "explain needs an object",
		"{file: report.txt, field: a}":                  "only explain takes",
		"{file: a.txt, object: cm/a, to: b}":            "ask about a field",
		"{file: diff.txt}":                              "diff needs a base",
		"{file: a.txt, object: cm/absent}":              "recording a.txt: cm/absent names 0 objects",
		"{file: objects.html}":                          "recording objects.html: ",
		"{file: error.txt}":                             "records an error, but its sources load",
		"{file: report.txt}\n  - {file: report.txt}":    ".kwhy.yaml:4: report.txt is recorded twice",
		"{file: a.txt, base: {sources: absent-folder}}": "the base: ",
	} {
		t.Run(record, func(t *testing.T) {
			enterProject(t, echoProject(map[string]string{"case/.kwhy.yaml": "sources: ../chart\ngolden:\n  - " + record}))
			kwhy(t, "golden", "case", "--update").expect(t, 2, "ERROR    case: ", want)
			if entries, _ := os.ReadDir("case"); len(entries) != 1 {
				t.Errorf("files were written: %v", entries)
			}
		})
	}
}

func TestGoldenUpdateDoesNotWriteThroughALink(t *testing.T) {
	enterProject(t, echoProject(map[string]string{"case/.kwhy.yaml": "sources: ../chart", "precious": "kept"}))
	if err := os.Symlink("../precious", "case/report.txt.golden"); err != nil {
		t.Skip(err)
	}
	kwhy(t, "golden", "case", "--update").expect(t, 0)
	if text, _ := os.ReadFile("precious"); string(text) != "kept" {
		t.Errorf("the link's target now holds %q", text)
	}
}
