// Package html writes reports as one self-contained page. It masks nothing: all that it is given must be masked already.
//
// The summary, findings and tables are static markup, made from templates/. Object pages and the timeline are embedded
// as compressed JSON, which scripts/ unpack when they are first needed.
package html

import (
	"time"

	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

// Analysis is the content of the analyze report.
type Analysis struct {
	// Name names the sources, and Headline is the answer in a sentence.
	Name, Headline string
	// Truncations warn of sources that ended early. Omissions say what the page leaves out to stay small.
	Truncations, Omissions []string

	Summary result.Summary
	Cluster result.Cluster
	Sources []Source
	// Live is set for a capture, as opposed to manifests.
	Live bool

	Causes, Findings []Finding
	Ignored          []result.IgnoredFinding
	// Edits has the soonest loss first, so that those at risk begin it.
	Edits       []result.Edit
	EditsAtRisk int

	Applications         []result.Application
	Workloads, Unhealthy int

	Analyzers       []result.AnalyzerResult
	FailedAnalyzers int
	SpecConflicts   []result.SpecConflict

	Coverage []snapshot.Coverage
	Gaps     []string
	Problems []snapshot.Problem

	Index    []Entry
	Chunks   []Packed
	Timeline []result.Moment
}

// Diff is the content of the diff report.
type Diff struct {
	Base, Head, Headline       string
	Causes, Findings, Resolved []Finding
	Ignored                    []result.IgnoredFinding
	Changes                    []Change
	Notes, Omissions           []string
	// Counts has the number of new findings by severity, of objects by type of change, and of "resolved" findings.
	Counts map[string]int
}

// Source is one argument that was loaded, in words.
type Source struct{ Name, Description string }

// Finding is a finding with what its card needs.
type Finding struct {
	result.Finding
	Reconciler result.Reconciler
	// Markdown is what its button copies.
	Markdown string
	// Alike counts, on the first screen, the findings of the same check that are not shown there.
	Alike int
}

// Change is one object that differs. Shown is empty where its fields were left out.
type Change struct {
	result.Change
	Shown []FieldChange
}

// FieldChange is one field that differs, as lines that start with "+", "-" or a space.
type FieldChange struct {
	result.FieldChange
	Lines []string
}

// Entry is what the page knows about every object: enough to find it, list it and draw its lineage.
type Entry struct {
	result.Ref
	Health     result.Health     `json:"health,omitempty"`
	Status     string            `json:"status,omitempty"`
	Reconciler result.Reconciler `json:"reconciler,omitempty"`
	Mode       result.Mode       `json:"mode,omitempty"`
	// Owners and Manager are positions in the index.
	Owners  []int `json:"owners,omitempty"`
	Manager *int  `json:"manager,omitempty"`
	// Chunk is the position of the chunk that holds its Page, if it has one.
	Chunk *int `json:"chunk,omitempty"`
}

// Chunk holds pages by the position of their objects in the index.
type Chunk map[int]Page

// Page is the whole story of one object.
type Page struct {
	Story
	YAML Listing `json:"yaml"`
	Logs []Log   `json:"logs,omitempty"`
}

// Story is the part of a page that comes from the analysis.
type Story struct {
	*result.Explanation
	// Predicates completes "An edit ..." for each of the fields.
	Predicates []string `json:"predicates"`
	// Verdicts has the reasons for the fates of the fields, unless they were left out.
	Verdicts   []result.Verdict  `json:"verdicts"`
	Management result.Management `json:"management"`
	Created    time.Time         `json:"created,omitzero"`
	Neighbours result.Neighbours `json:"neighbours"`
	// MoreUsers counts the users that Neighbours leaves out.
	MoreUsers int           `json:"more_users,omitempty"`
	Edits     []result.Edit `json:"edits"`
	Events    []Event       `json:"events"`
	// MoreEvents counts the older events that are left out.
	MoreEvents int `json:"more_events,omitempty"`
}

// Event is one Event about an object.
type Event struct {
	Time    time.Time `json:"time,omitzero"`
	Type    string    `json:"type"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Count   int64     `json:"count"`
}

// Log is the end of one container's log.
type Log struct {
	Container string `json:"container"`
	Previous  bool   `json:"previous,omitempty"`
	Text      string `json:"text"`
}
