package report

import (
	"context"

	"kwhy.dev/kwhy/analyze"
	"kwhy.dev/kwhy/analyze/result"
)

// Analysis writes the whole report. HTML asks the analysis for more: a page for each object, and the timeline.
func (w Writer) Analysis(_ context.Context, report *result.Report, _ *analyze.Analysis) error {
	return documentOrData(w, masked(w.Masker, report), describeReport)
}
