package pipeline

import (
	"context"

	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/report"
)

// SpecSettings choose the Troubleshoot specs.
type SpecSettings struct {
	Sources, Values, Namespaces []string
	Selector, Mirror            string
	NoSnapshotSpecs             bool
}

type specState struct{} // PENDING

// Report gives the whole report, with the results of the specs' analyzers.
func (r *Run) Report(ctx context.Context) (*result.Report, error) {
	return r.Analysis.Report(ctx) // PENDING
}

// Masker hides the secrets of this run and the others, and applies the redactors of their specs.
func (r *Run) Masker(ctx context.Context, others ...*Run) (*report.Masker, error) {
	return report.NewMasker(nil, r.Snapshot), nil // PENDING
}
