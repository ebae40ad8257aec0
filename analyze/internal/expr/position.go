package expr

import (
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// errorAt makes an error about a place in the expression, given by its line (from 1) and column (from 0).
// It names the place in the file, and points at it.
func (p *Program) errorAt(line, column int, message string) error {
	lines := strings.Split(p.node.Value, "\n")
	line = min(max(line, 1), len(lines))
	text := []rune(lines[line-1])
	column = min(max(column, 0), len(text))
	upTo := strings.Join(lines[:line-1], "") + string(text[:min(column+1, len(text))])
	fileLine, fileColumn := locate(p.Source.Text, p.node, upTo)

	const context = 60
	start, end := max(column-context, 0), min(column+context, len(text))
	return fmt.Errorf("%s:%d:%d: %s\n  %s\n  %s^", p.Source.Name, fileLine, fileColumn, message, string(text[start:end]), strings.Repeat(" ", column-start))
}

// locate finds where the last character of a prefix of a scalar stands in the file. YAML adds only quotes, escapes and
// white space to a scalar, so the prefix is a subsequence of what follows the scalar's start.
func locate(file []byte, scalar *yaml.Node, prefix string) (line, column int) {
	wanted := []rune(strings.Join(strings.FieldsFunc(prefix, unicode.IsSpace), ""))
	startLine, startColumn := scalar.Line, scalar.Column
	switch {
	case scalar.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		startLine, startColumn = startLine+1, 1
	case scalar.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		startColumn++
	}
	line, column = 1, 1
	for _, r := range string(file) {
		started := line > startLine || line == startLine && column >= startColumn
		if started && len(wanted) > 0 && r == wanted[0] {
			if wanted = wanted[1:]; len(wanted) == 0 {
				return line, column
			}
		}
		if column++; r == '\n' {
			line, column = line+1, 1
		}
	}
	return startLine, startColumn
}
