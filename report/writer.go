// Package report writes results as text, JSON, YAML, Markdown, HTML, SARIF and JUnit.
// Every method of Writer masks secrets once, on the way in.
package report

import (
	"encoding/json"
	"fmt"
	"io"

	"sigs.k8s.io/yaml"
)

// Format is a form of output.
type Format string

// The formats. Each result has those that apply to it.
const (
	Text     Format = "text"
	JSON     Format = "json"
	YAML     Format = "yaml"
	Markdown Format = "markdown"
	HTML     Format = "html"
	SARIF    Format = "sarif"
	JUnit    Format = "junit"
	DOT      Format = "dot"
	Mermaid  Format = "mermaid"
	Name     Format = "name"
	Wide     Format = "wide"
)

// Writer writes results in one format.
type Writer struct {
	Out    io.Writer
	Format Format
	// Masker hides secrets. Without one, only what can be told from a value itself and its field is hidden.
	Masker *Masker
	// Color allows terminal colours in text.
	Color bool
	// Width is where text is wrapped; 0 means 100 columns.
	Width int
	// MaxBytes bounds Markdown that is meant for a comment; 0 means no bound.
	MaxBytes int
}

// data writes a masked result as JSON or YAML, and refuses any other format.
func (w Writer) data(masked any) error {
	switch w.Format {
	case JSON:
		encoder := json.NewEncoder(w.Out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(masked)
	case YAML:
		text, err := yaml.Marshal(masked)
		if err != nil {
			return err
		}
		_, err = w.Out.Write(text)
		return err
	default:
		return fmt.Errorf("this result has no %s format", w.Format)
	}
}
