package report

import (
	"context"

	"kwhy.dev/kwhy/analyze"
	"kwhy.dev/kwhy/analyze/result"
)

// Analysis writes the whole report. HTML asks the analysis for more: a page for each object, and the timeline.
func (w Writer) Analysis(ctx context.Context, report *result.Report, analysis *analyze.Analysis) error {
	if w.Format == HTML {
		return w.analysisHTML(ctx, report, analysis, defaultPageLimits)
	}
	safe := masked(w.Masker, report)
	switch w.Format {
	case SARIF:
		return w.sarif(safe.Findings, safe.Analyzers, safe.Problems)
	case JUnit:
		return w.junit(safe.Findings, safe.Analyzers, safe.Problems)
	default:
		return documentOrData(w, safe, describeReport)
	}
}
