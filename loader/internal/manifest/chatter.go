package manifest

import (
	"bytes"
	"regexp"

	"kwhy.dev/kwhy/loader/snapshot"
)

// chatter matches the lines that kubectl writes to stderr, which `2>&1` puts before and after its output.
var chatter = regexp.MustCompile(`^(?:Warning: |No resources found|[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ |(Error from server|error: ))`)

// withoutChatter cuts those lines off both ends of the text, keeping line numbers. An error among them is noted.
func (r *reader) withoutChatter(text []byte) []byte {
	start, lines, errorAt := 0, 0, -1
	isChatter := func(line []byte, offset int) bool {
		match := chatter.FindSubmatchIndex(line[:min(len(line), 32)])
		if match != nil && match[2] >= 0 {
			errorAt = offset
		}
		return match != nil
	}
	for line := range bytes.Lines(text) {
		if !isChatter(line, start) {
			break
		}
		start, lines = start+len(line), lines+1
	}
	end := len(text)
	for end > start {
		last := bytes.LastIndexByte(text[:end-1], '\n') + 1
		// A manifest may well end with a field called "error".
		if line := text[last:end]; bytes.HasPrefix(line, []byte("error: ")) || !isChatter(line, last) {
			break
		}
		end = last
	}
	if errorAt >= 0 {
		r.doubtful = append(r.doubtful, snapshot.Problem{
			File: r.File, Line: 1 + bytes.Count(text[:errorAt], []byte("\n")), Message: "kubectl reported an error here, so the output may lack objects",
		})
	}
	if start == 0 {
		return text[:end]
	}
	return append(bytes.Repeat([]byte("\n"), lines), text[start:end]...)
}
