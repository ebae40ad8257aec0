package analyze

import (
	"kwhy.dev/kwhy/analyze/result"
)

// Attribute ties each result of a Troubleshoot analyzer that is about an object to that object's subject and
// reconciler. It leaves out those about objects in namespaces that the report is not about.
func (a *Analysis) Attribute(results []result.AnalyzerResult) []result.AnalyzerResult {
	var shown []result.AnalyzerResult
	for _, r := range results {
		if r.Object != nil {
			if r.Object.Namespace != "" && !a.isShown(*r.Object) {
				continue
			}
			r.Subject = new(a.subjects.Root(*r.Object))
			if o := a.snap.Get(*r.Subject); o != nil {
				r.Reconciler = a.Management(o).Reconciler
			}
		}
		shown = append(shown, r)
	}
	return shown
}
