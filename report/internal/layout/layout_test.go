package layout

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

func sample() *Doc {
	var doc Doc
	doc.Title(Plain("Report"))
	doc.Heading("Findings")
	body := doc.Item(Toned(Bad, "ERROR"), Plain(" "), Strong("Pod my_pod"))
	body.Row("Fix", Plain("Read its log with `kwhy logs my_pod --previous` and then decide."))
	body.Row("Skipped")
	body.Row("Field", Code("spec.ports[port=80]"))
	body.Command("kubectl get pods")
	doc.Table([]string{"Name", "Unused", "State"}, [][]Text{
		{Plain("数据库"), nil, Plain("waits for a volume that nobody will ever provide")},
		{Plain("a|b"), nil, Plain("ask @ops about #12")},
	})
	return &doc
}

func TestTerminalTextIsAlignedAndWrappedWithoutBreakingCommands(t *testing.T) {
	want := `Report

FINDINGS
ERROR Pod my_pod
  Fix    Read its log with
         'kwhy logs my_pod --previous'
         and then decide.
  Field  spec.ports[port=80]
    kubectl get pods

NAME    STATE
数据库  waits for a volume that nobody
        will ever provide
a|b     ask @ops about #12
`
	if diff := cmp.Diff(strings.ReplaceAll(want, "'", "`"), sample().Terminal(40, false)); diff != "" {
		t.Error(diff)
	}
}

func TestMarkdownKeepsPlainNamesReadable(t *testing.T) {
	want := `# Report

## Findings

- **ERROR** **Pod my_pod**
  - **Fix:** Read its log with 'kwhy logs my_pod --previous' and then decide.
  - **Field:** 'spec.ports[port=80]'

  '''sh
  kubectl get pods
  '''

| Name | State |
| --- | --- |
| 数据库 | waits for a volume that nobody will ever provide |
| a\|b | ask '@ops' about '#12' |
`
	if diff := cmp.Diff(strings.ReplaceAll(want, "'", "`"), sample().Markdown()); diff != "" {
		t.Error(diff)
	}
}

func TestColourChangesNothingButTheColour(t *testing.T) {
	coloured := sample().Terminal(40, true)
	if !strings.Contains(coloured, "\x1b[31mERROR\x1b[0m") {
		t.Errorf("no red in %q", coloured)
	}
	stripped := strings.NewReplacer("\x1b[0m", "", "\x1b[1m", "", "\x1b[2m", "", "\x1b[31m", "", "\x1b[36m", "").Replace(coloured)
	if diff := cmp.Diff(sample().Terminal(40, false), stripped); diff != "" {
		t.Error(diff)
	}
}

var hostilePieces = []string{
	"a", "b", " ", " ", "\n", "\r", "\t", "    ", "`", "``", "```", "*", "**", "_", "~~", "~~~", "|", `\`, "-", "---", "+", "=", ":", "1.", ")", "(", `"`, ".",
	"<b>", "</details>", "<!--", "> ", "[x](y)", "![", "[x]: ", "# ", "@ops", "#12", "http://x.example", "www.x.example", "a@x.example", "&lt;", "\x1b[2J", "\u202e", "\u00a0",
}

func hostileText(random *rand.Rand) string {
	text := ""
	for range 1 + random.IntN(6) {
		text += hostilePieces[random.IntN(len(hostilePieces))]
	}
	return text + "z"
}

func everyBlock(s string) *Doc {
	var doc Doc
	doc.Title(Plain(s))
	doc.Paragraph(Plain(s), Code(s), Dim(s))
	doc.Row(s, Strong(s))
	doc.Table([]string{s, "b"}, [][]Text{{Plain(s), Code(s)}})
	doc.Item(Plain(s)).CodeBlock("", s)
	doc.Details(s).Bullet(Plain(s))
	doc.Line(Plain(s))
	return &doc
}

// structure lists the blocks of a Markdown text, and whatever else would link, notify or inject.
func structure(markdown string) []string {
	source := []byte(markdown)
	var found []string
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Emphasis:
		case *ast.Text:
			if strings.ContainsAny(string(node.Value(source)), "@#&") {
				found = append(found, "mention")
			}
		case *ast.RawHTML:
			if tag := string(node.Segments.Value(source)); tag != "<!-- -->" {
				found = append(found, tag)
			}
		default:
			found = append(found, node.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	return found
}

func TestNoTextBecomesMarkupOrSteersATerminal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := structure(everyBlock("plain").Markdown())
	for range 3000 {
		s := hostileText(random)
		doc := everyBlock(s)
		markdown := doc.Markdown()
		if diff := cmp.Diff(want, structure(markdown)); diff != "" {
			t.Fatalf("%q changed the structure of\n%s\n%s", s, markdown, diff)
		}
		if strings.Count(markdown, "<summary>") != 1 || strings.Contains(markdown, "<summary></details>") {
			t.Fatalf("%q left its summary:\n%s", s, markdown)
		}
		if both := markdown + doc.Terminal(30, false); strings.ContainsAny(both, "\x1b\r\u202e") {
			t.Fatalf("%q reached the terminal: %q", s, both)
		}
	}
}
