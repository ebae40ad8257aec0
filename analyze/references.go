package analyze

import (
	"context"

	"kwhy.dev/kwhy/analyze/internal/subject"
	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

type referenceRules struct{} // PENDING

type referenceState struct{} // PENDING

func compileReferenceRules(files RuleFiles) (referenceRules, error) { return referenceRules{}, nil } // PENDING

// inputsOf gives what an object's desired state is made from, without building the whole graph.
func (a *Analysis) inputsOf(o *snapshot.Object) []result.Input { return nil } // PENDING

// appOf gives the object's application, from its labels and from parsers' claims.
func (a *Analysis) appOf(o *snapshot.Object) *result.App {
	return subject.Overlay(o, a.options.AllowBareApp) // PENDING
}

// graphFindings runs the checks on the graph and the CEL checks. Its problems are rules that failed on an object.
func (a *Analysis) graphFindings(ctx context.Context) ([]result.Finding, []snapshot.Problem, error) {
	return nil, nil, nil // PENDING
}

// foldSymptoms folds each finding that another explains under that cause, and fills in whom each affects.
func (a *Analysis) foldSymptoms(ctx context.Context, findings []result.Finding) []result.Finding {
	return findings // PENDING
}

// Neighbours gives what an object needs and what uses it.
func (a *Analysis) Neighbours(ctx context.Context, ref snapshot.Ref) (result.Neighbours, error) {
	return result.Neighbours{}, nil // PENDING
}
