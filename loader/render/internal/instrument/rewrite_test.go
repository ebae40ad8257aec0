package instrument

import (
	"math/rand/v2"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"kwhy.dev/kwhy/loader/render/internal/budget"
)

// execute runs a template with Sprig, and with what Helm's engine adds that the rewriting relies on.
func execute(guard *Guard, text string) (string, error) {
	var run func(text string, data any) (string, error)
	run = func(text string, data any) (string, error) {
		lookup := func(...string) map[string]any { return map[string]any{GuardKind: guard} }
		parsed, err := template.New("").Funcs(sprig.TxtFuncMap()).Funcs(template.FuncMap{"lookup": lookup, "tpl": run}).Parse(text)
		if err != nil {
			return "", err
		}
		var out strings.Builder
		err = parsed.Execute(&out, data)
		return out.String(), err
	}
	return run(text, map[string]any{"list": []any{1, "b"}, "text": " {{- until 2 }} {"})
}

// randomTemplate mixes the rewritten forms with every kind of white space, trimming and comment.
func randomTemplate(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	action := func(code string) string {
		return pick("{{", "{{ ", "{{- ", "{{-\n") + code + pick("}}", " }}", " -}}", "\n-}}")
	}
	var out strings.Builder
	for range random.IntN(5) {
		switch kind := random.IntN(8); {
		case kind < 3:
			out.WriteString(pick(" ", "\n  ", "a", "\nkind: A\n", "kind: B", "} ", "{{/* until */}}", "{{- /* c */ -}}", "$kwhy"))
		case kind < 6 || depth == 0:
			out.WriteString(action(pick(
				`$x := "{{"`, `$y := until 2`, `toJson $.list`, `$.list | toJson|quote`, "toString `) }}`", `toJson (dict "a\")" ')')`, `toJson (dict "a" 1).a`,
				`toJson(until 1)`, `toJson $.absent`, `$.absent | toString`, `tpl $.text $`, `$ | tpl (print $.text "x")`, `"a\nb" | nindent 2 | replace "" "-"`,
				`untilStep 7 -3 -4`, `untilStep 1 5 -1`, `until -2`, `seq 5 -2 0`, `repeat 2 (toString 1)`, `len (keys $)`, `template "part" $`, `repeat -1 "a"`)))
		default:
			out.WriteString(action(pick("range until 2", "range $i, $v := $.list", "range list", "if true", "with $z := 0")) + randomTemplate(random, depth-1))
			if random.IntN(3) == 0 {
				out.WriteString(action("else") + randomTemplate(random, depth-1))
			}
			out.WriteString(action("end"))
		}
	}
	return out.String()
}

func TestARewrittenTemplateGivesWhatTheOriginalGivesOnTheSameLines(t *testing.T) {
	random, ran := rand.New(rand.NewPCG(1, 2)), 0
	const templates = 1000
	for range templates {
		part := strings.ReplaceAll(randomTemplate(random, 1), `template "part" $`, "1")
		original := randomTemplate(random, 2) + `{{ define "part" -}} ` + part + "{{ end }}" + randomTemplate(random, 2)
		guard := NewGuard(budget.New(t.Context(), budget.Limits{}), &Dice{})
		rewritten := guard.Rewrite("file", original).Text
		want, wantErr := execute(nil, original)
		got, err := execute(guard, rewritten)
		if got != want || (err == nil) != (wantErr == nil) || strings.Count(rewritten, "\n") != strings.Count(original, "\n") {
			t.Fatalf("%s\nbecame\n%s\ngot  %q, %v\nwant %q, %v", original, rewritten, got, err, want, wantErr)
		}
		if err == nil {
			ran++
		}
	}
	if ran < templates/2 {
		t.Errorf("only %d of %d templates ran", ran, templates)
	}
}
