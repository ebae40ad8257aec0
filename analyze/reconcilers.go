package analyze

import (
	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

type reconcilerRules struct{} // PENDING

type reconcilerState struct{} // PENDING

func compileReconcilerRules(files []RuleFile) (reconcilerRules, error) { return reconcilerRules{}, nil } // PENDING

// Management says in brief who looks after an object.
func (a *Analysis) Management(o *snapshot.Object) result.Management {
	return result.Management{Mode: result.UnknownMode} // PENDING
}

// ManagerChain gives the managers above an object's subject, nearest first.
func (a *Analysis) ManagerChain(o *snapshot.Object) []result.ManagerLink { return nil } // PENDING

// Edits gives every manual edit that is still present, and its fate.
func (a *Analysis) Edits() []result.Edit { return nil } // PENDING

// Explain tells one object's story.
func (a *Analysis) Explain(o *snapshot.Object) *result.Explanation { return &result.Explanation{} } // PENDING

// reconcilerFindings finds fights, double claims, edits at risk, dead ignore rules and pauses.
func (a *Analysis) reconcilerFindings() []result.Finding { return nil } // PENDING

// helmMoments gives the revisions of Helm releases, from their records or a bundle's summaries.
func (a *Analysis) helmMoments() []result.Moment { return nil } // PENDING
