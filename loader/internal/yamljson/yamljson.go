// Package yamljson converts one YAML document to compact JSON, with the values that kubectl would read from it.
package yamljson

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"kwhy.dev/kwhy/loader/internal/limit"
)

// Document is a converted document.
type Document struct {
	JSON string
	// ItemLines gives the line of each item, where the document is a sequence or has one under "items".
	ItemLines []int
}

// SyntaxError says why a document is not YAML. Its message never quotes the document.
type SyntaxError struct {
	// Line counts from 1, and is 0 where the parser does not say.
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

// ErrUnknownAnchor is the fault of an alias whose anchor is not in the text.
var ErrUnknownAnchor = &SyntaxError{Message: "invalid YAML: an alias has no anchor; a value that starts with * needs quotes"}

// Convert reads one document. Its error is a *SyntaxError or a *limit.Error.
func Convert(text []byte, limits limit.Set) (Document, error) {
	return convertTree(text, limits)
}

func convertTree(text []byte, limits limit.Set) (Document, error) {
	var root yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	switch err := decoder.Decode(&root); {
	case errors.Is(err, io.EOF):
		return Document{JSON: "null"}, nil
	case err != nil:
		return Document{}, syntaxError(err, limits)
	}
	// The parser stops without complaint where the indentation falls below that of the first line.
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return Document{}, &SyntaxError{lineOf(err) + 1, "invalid YAML: text follows the end of the document; check the indentation"}
	}
	writer := treeWriter{limits: limits, out: make([]byte, 0, len(text))}
	if err := writer.write(root.Content[0], 0); err != nil {
		return Document{}, err
	}
	return Document{JSON: string(writer.out), ItemLines: itemLines(root.Content[0])}, nil
}

func itemLines(root *yaml.Node) []int {
	list := root
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		if root.Content[i].Value == "items" {
			list = root.Content[i+1]
		}
	}
	if list.Kind != yaml.SequenceNode {
		return nil
	}
	lines := make([]int, len(list.Content))
	for i, item := range list.Content {
		lines[i] = item.Line
	}
	return lines
}

var errorPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func lineOf(err error) int {
	if err == nil {
		return 0
	}
	match := errorPrefix.FindStringSubmatch(err.Error())
	if match == nil {
		return 0
	}
	line, _ := strconv.Atoi(match[1])
	return line
}

// syntaxError is the one place that depends on the wording of the library's errors, which have no types.
func syntaxError(err error, limits limit.Set) error {
	cause := errorPrefix.ReplaceAllString(err.Error(), "")
	switch {
	case strings.HasPrefix(cause, "unknown anchor"):
		return ErrUnknownAnchor
	case strings.HasPrefix(cause, "exceeded max depth"):
		return limits.DocumentTooDeep()
	}
	return &SyntaxError{lineOf(err), "invalid YAML: " + cause}
}
