package merge_test

import (
	"path/filepath"
	"strings"
	"testing"

	"kwhy.dev/kwhy/merge"
)

func templateOf(body string) string {
	return strings.Replace(specOf("Preflight", body), "v1beta2", "v1beta3", 1)
}

func withValues(t *testing.T, options merge.Options, files ...string) merge.Options {
	t.Helper()
	for _, text := range files {
		options.Values = append(options.Values, filepath.Join(folderOf(t, map[string]string{"values.yaml": text}), "values.yaml"))
	}
	return options
}

func TestATemplateIsRenderedWithItsValuesAndKeepsItsLines(t *testing.T) {
	m := mergeWith(t, withValues(t, optionsFor(t, templateOf(`
analyzers:
{{- if .Values.absent.db.enabled }}
- velero: {checkName: skipped}
{{- end }}
{{- range .Values.app.names }}
- velero:
    checkName: {{ . }}-{{ $.Values.app.size }}-{{ $.Release.Name }}{{ $.Values.none }}
{{- end }}
- velero:
    annotations: {{- toYaml .Values.app.notes | nindent 8 }}
    chekName: x`)), "app: {names: [a], size: 10000000, notes: {p: q, r: s}}", "app: {names: [b, c]}"), nil)
	expectEqual(t, []string{"b-10000000-preflight a.yaml:10", "c-10000000-preflight a.yaml:10", " a.yaml:13"}, m.checks())
	expectText(t, m.problemTexts(), `a.yaml:15: spec.analyzers[2].velero: unknown field "chekName"`)
}

func TestATemplateCanSpanDocumentsBesideOthersThatAreNone(t *testing.T) {
	later := listOf("analyzers", "velero: {checkName: '{{ .Name }}'}")
	spanning := `{{ define "name" }}shared{{ end }}` + "\n---\n" + templateOf(`analyzers: [velero: {checkName: {{ include "name" . | upper }}}]`)
	m := mergeTexts(t, later+"---\n"+spanning+"---\n"+strings.ReplaceAll(later, "Name }}", "Kind }}"))
	expectEqual(t, []string{"{{ .Name }} a.yaml:6", "SHARED a.yaml:14", "{{ .Kind }} a.yaml:21"}, m.checks())
}

func TestAMessageTemplateAloneDoesNotMakeASpecATemplate(t *testing.T) {
	expectEqual(t, []string{"{{ .Name }} a.yaml:5"}, mergeTexts(t, templateOf("analyzers: [velero: {checkName: '{{ .Name }}'}]")).checks())
}

func TestATemplateWithoutValuesIsRefusedRatherThanEmptied(t *testing.T) {
	expectText(t, openError(t, optionsFor(t, templateOf("analyzers:\n{{ if .Values.on }}\n{{ end }}"))), "a.yaml:6: the spec is a template, and needs --spec-values")
}

func TestATemplateCannotReachOutOrRunAway(t *testing.T) {
	t.Setenv("KWHY_TEST_SECRET", "do-not-print")
	for _, action := range []string{
		`env "KWHY_TEST_SECRET"`, `expandenv "$KWHY_TEST_SECRET"`, `getHostByName "localhost" | required "none"`, `repeat 1000000000000 "x"`,
		`until 1000000000000`, `range 1000000000000 }}{{ end`, `tpl "{{ env \"KWHY_TEST_SECRET\" }}" .`, `nosuch`,
	} {
		message := openError(t, optionsFor(t, templateOf("uri: {{ .Release.Name }}{{ "+action+" }}")))
		expectText(t, message, "the template cannot be rendered")
		expectNoText(t, message, "do-not-print")
	}
	expectText(t, openError(t, optionsFor(t, templateOf("uri: {{ .Release.Name }}\n\nx: {{ fail \"stop\" }}"))), "a.yaml:7: ", "stop")
}

func TestOneTemplateCannotChangeTheValuesOfTheNext(t *testing.T) {
	m := mergeWith(t, withValues(t, optionsFor(t,
		templateOf(`{{ $_ := set .Values.app "name" "changed" }}analyzers: []`),
		templateOf("analyzers: [velero: {checkName: {{ .Values.app.name }} }]")), "app: {name: given}"), nil)
	expectEqual(t, []string{"given b.yaml:5"}, m.checks())
}
