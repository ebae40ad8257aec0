package reconcile

import "kwhy.dev/kwhy/analyze/result"

// FieldVerdicts gives the whole verdict on each of Story's fields, in the same order.
func (t *Target) FieldVerdicts() []result.Verdict {
	var verdicts []result.Verdict
	for path := range t.schema.Leaves(nil, t.Get()) {
		e := edit{Target: t, path: path, manager: defaultManager}
		verdicts = append(verdicts, *t.verdict(e, t.ruleOrRefuse(e)))
	}
	return verdicts
}
