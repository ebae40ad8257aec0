package report

import "kwhy.dev/kwhy/analyze/result"

// diffHTML writes the page for a diff that is already masked.
func (w Writer) diffHTML(d *result.Diff) error { return w.noSuchFormat() } // PENDING
