package report

import (
	"context"

	"kwhy.dev/kwhy/analyze"
	"kwhy.dev/kwhy/analyze/result"
)

// Analysis writes the whole report. HTML asks the analysis for more: a page for each object, and the timeline.
func (w Writer) Analysis(ctx context.Context, report *result.Report, analysis *analyze.Analysis) error {
	return w.data(masked(w.Masker, report)) // PENDING
}
