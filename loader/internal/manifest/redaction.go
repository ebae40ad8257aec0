package manifest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"kwhy.dev/kwhy/loader/internal/jsonscan"
	"kwhy.dev/kwhy/loader/internal/limit"
	"kwhy.dev/kwhy/loader/internal/yamljson"
	"kwhy.dev/kwhy/loader/snapshot"
)

// Redactors replace text with no regard for its syntax. These repairs apply only to text that failed to parse.

const (
	markerStart = "***"
	// standIn is a private-use character, which YAML takes anywhere, unlike the star that starts an alias.
	standIn = "\uF8F0"
)

var (
	marker = regexp.MustCompile(`\*\*\*(?:HIDDEN|TOKEN_[A-Za-z0-9_]+)\*\*\*`)
	// jsonLine cuts a line of indented JSON into its key, its value and its comma.
	jsonLine = regexp.MustCompile(`^(\s*(?:"(?:[^"\\]|\\.)*"\s*:\s*)?)(.*?)(,?\s*)$`)
	// yamlQuotedLine cuts a line of block YAML before a quoted value.
	yamlQuotedLine = regexp.MustCompile(`^(\s*(?:- +)*(?:[^\s"'#][^"']*: +)?)(["'].*?)(\s*)$`)
)

// convertRedacted converts YAML in which a marker may start a value or a key, or have taken a closing quote with it.
func (p parser) convertRedacted(text []byte) (yamljson.Document, error) {
	converted, err := yamljson.Convert(text, p.limits)
	if err == nil || limit.Exceeded(err) || !marker.Match(text) || bytes.Contains(text, []byte(standIn)) {
		return converted, err
	}
	if converted, err = p.convertWithStandIns(text); err == nil {
		return converted, nil
	}
	validYAML := func(value []byte) bool {
		_, err := yamljson.Convert(value, p.limits)
		return err == nil
	}
	if repaired, second := p.convertWithStandIns(maskBrokenValues(text, yamlQuotedLine, validYAML)); second == nil {
		return repaired, nil
	}
	return converted, err
}

func (p parser) convertWithStandIns(text []byte) (yamljson.Document, error) {
	converted, err := yamljson.Convert(marker.ReplaceAllFunc(text, func(found []byte) []byte {
		return append([]byte(standIn), found[len(markerStart):]...)
	}), p.limits)
	converted.JSON = strings.ReplaceAll(converted.JSON, standIn, markerStart)
	return converted, err
}

// repairJSON reads a value in which a marker stands bare, or has left a string unclosed.
func (p parser) repairJSON(text []byte) (snapshot.Value, bool) {
	if !marker.Match(text) {
		return snapshot.Value{}, false
	}
	text = bytes.TrimRight(text, ", \t\n")
	// A line that holds a whole object is not one value to give up on.
	valid := func(value []byte) bool { return json.Valid(value) || value[0] == '{' || value[0] == '[' }
	scanner := jsonscan.New(maskBrokenValues(text, jsonLine, valid), 1, p.limits.DocumentDepth)
	if repaired, err := scanner.Value(0); err == nil && scanner.Done() {
		return snapshot.CompactValue(repaired), true
	}
	if len(text) <= largestFlowYAML && !bytes.Contains(text, []byte(standIn)) {
		if converted, err := p.convertWithStandIns(text); err == nil {
			return snapshot.CompactValue(converted.JSON), true
		}
	}
	return snapshot.Value{}, false
}

// maskBrokenValues replaces each value that holds a marker, and is not valid alone, by that marker in quotes.
func maskBrokenValues(text []byte, shape *regexp.Regexp, valid func(value []byte) bool) []byte {
	out := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte(markerStart)) {
			if parts := shape.FindSubmatch(line); parts != nil && marker.Match(parts[2]) && !valid(parts[2]) {
				line = bytes.Join([][]byte{parts[1], marker.Find(parts[2]), parts[3]}, []byte(`"`))
			}
		}
		out = append(out, line...)
	}
	return out
}
