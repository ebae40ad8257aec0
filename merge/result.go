package merge

import (
	"github.com/replicatedhq/troubleshoot/pkg/apis/troubleshoot/v1beta2"

	"kwhy.dev/kwhy/loader/snapshot"
)

// Result is what a set of specs comes to. Every entry sets exactly one type, and none is nil.
type Result struct {
	Analyzers     []Entry[*v1beta2.Analyze]
	HostAnalyzers []Entry[*v1beta2.HostAnalyze]
	Redactors     []Entry[*v1beta2.Redact]

	// Conflicts are the pairs of entries that could not both stay as they were.
	Conflicts []Conflict
	// Problems are the documents, entries and fields that could not be read.
	Problems []snapshot.Problem
	// Dropped lists the entries that a problem cost.
	Dropped []Dropped
	// Notices say what was left undone on purpose, such as a uri that was not fetched.
	Notices []string
}

// Entry is one merged collector, analyzer or redactor.
type Entry[T any] struct {
	Value T
	// Origins names every entry that went into it, as "file:line".
	Origins []string
}

// Conflict is a pair of entries that cannot be merged.
type Conflict struct {
	Message string   `json:"message"`
	Origins []string `json:"origins"`
}

// Dropped is an entry that is not in the result because it is misspelt or malformed.
type Dropped struct {
	// Section is "collectors", "analyzers", "hostAnalyzers", "redactors" and so on.
	Section string
	// Title is the entry's name, or else its type as written.
	Title string
	// Origin is "file:line".
	Origin  string
	Message string
}
