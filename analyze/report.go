package analyze

import (
	"context"

	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

// Ignore silences the findings that match all of its non-empty fields.
type Ignore struct {
	ID    string
	Check string
	// Object is "Kind/name" or "Kind/namespace/name"; each part may be a glob.
	Object string
	Reason string
}

// Report gives the findings, applications, edits and coverage.
func (a *Analysis) Report(ctx context.Context) (*result.Report, error) {
	return &result.Report{Schema: result.Schema, Summary: result.Summary{Objects: len(a.snap.Objects())}}, nil // PENDING
}

// Timeline gives events, rollouts, syncs, Helm revisions and manual edits, oldest first.
func (a *Analysis) Timeline() []result.Moment { return nil } // PENDING

// Health gives the state of any object, and a few words on it, such as "2/3 ready" or "CrashLoopBackOff".
func (a *Analysis) Health(o *snapshot.Object) (result.Health, string) {
	return result.UnknownHealth, ""
} // PENDING
