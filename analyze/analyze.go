// Package analyze answers questions about a snapshot. It returns the values of package result and prints nothing.
package analyze

import (
	"kwhy.dev/kwhy/analyze/internal/subject"
	"kwhy.dev/kwhy/loader/snapshot"
)

// Options tune an analysis. The zero value uses the built-in rules.
type Options struct {
	// AllowBareApp lets the plain "app" label name an application.
	AllowBareApp bool
	// OnlyNamespaces limits a report to these namespaces.
	OnlyNamespaces []string
	Ignores        []Ignore
	// Rules are the compiled built-in and user rules; nil means the built-in ones.
	Rules *Rules
}

// Analysis answers questions about one snapshot, working each thing out once and only when it is needed.
// It is safe for concurrent use.
type Analysis struct {
	snap     *snapshot.Snapshot
	options  Options
	subjects *subject.Index

	references  referenceState
	reconcilers reconcilerState
	access      accessState
}

// New prepares an analysis, which costs next to nothing until a question is asked.
func New(snap *snapshot.Snapshot, options Options) *Analysis {
	if options.Rules == nil {
		options.Rules = builtinRules()
	}
	return &Analysis{snap: snap, options: options, subjects: subject.New(snap)}
}

// Snapshot gives what is being analyzed.
func (a *Analysis) Snapshot() *snapshot.Snapshot { return a.snap }
