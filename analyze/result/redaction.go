package result

import "kwhy.dev/kwhy/loader/snapshot"

// Redaction says what went into the redacted copy of a bundle.
type Redaction struct {
	Schema int    `json:"schema"`
	Source string `json:"source"`
	Output string `json:"output"`
	// Files counts the regular files of the copy, and Changed those in which something was masked.
	Files   int `json:"files"`
	Changed int `json:"changed"`
	Links   int `json:"links"`
	// Truncated is set when the source ended early, so that the copy holds only the files before the cut.
	Truncated bool `json:"truncated"`
	// Rules lists the default rules, then those of the specs, whether or not they masked anything.
	Rules []RedactionRule `json:"rules"`
	// Problems are the files that were left out, or in which a secret may remain.
	Problems []snapshot.Problem `json:"problems"`
}

// RedactionRule counts the work of one rule. A value that was masked already does not count.
type RedactionRule struct {
	Name    string   `json:"name"`
	Default bool     `json:"default"`
	Origins []string `json:"origins"`
	Count   int      `json:"count"`
	Files   int      `json:"files"`
}
