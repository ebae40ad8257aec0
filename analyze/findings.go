package analyze

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"kwhy.dev/kwhy/analyze/internal/status"
	"kwhy.dev/kwhy/analyze/internal/subject"
	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

type statusState struct {
	once      sync.Once
	diagnosis *status.Diagnosis
}

func (a *Analysis) diagnosis() *status.Diagnosis {
	a.status.once.Do(func() { a.status.diagnosis = status.Diagnose(a.snap, a.subjects) })
	return a.status.diagnosis
}

// Health gives the state of any object, and a few words on it, such as "2/3 ready" or "CrashLoopBackOff".
func (a *Analysis) Health(o *snapshot.Object) (result.Health, string) {
	return a.diagnosis().Health(o.Ref)
}

// findings runs every check on the whole snapshot, and gives the findings folded, with unique ids and worst first,
// before any is ignored. Its problems are rules that failed on an object.
func (a *Analysis) findings(ctx context.Context) ([]result.Finding, []snapshot.Problem, error) {
	var fromStatus, fromReconcilers []result.Finding
	var checks sync.WaitGroup
	checks.Go(func() { fromStatus = a.diagnosis().Findings() })
	checks.Go(func() { fromReconcilers = a.reconcilerFindings() })
	fromGraph, problems, err := a.graphFindings(ctx)
	checks.Wait()
	if err != nil {
		return nil, nil, err
	}
	folded := a.foldSymptoms(ctx, slices.Concat(fromGraph, fromStatus, fromReconcilers))
	return rankFindings(folded), problems, ctx.Err()
}

// rankFindings gives each finding an id of its own, and sorts them: by severity, then by how much they affect.
func rankFindings(findings []result.Finding) []result.Finding {
	// Which of two findings keeps a shared id must not depend on their severity or reach, which come and go.
	slices.SortStableFunc(findings, func(a, b result.Finding) int {
		if a.ID != b.ID {
			return strings.Compare(a.ID, b.ID)
		}
		return cmp.Or(slices.CompareFunc(a.Objects, b.Objects, snapshot.Ref.Compare), strings.Compare(a.Message, b.Message))
	})
	findings = slices.CompactFunc(findings, func(a, b result.Finding) bool {
		return a.ID == b.ID && a.Message == b.Message && a.Location == b.Location && slices.Equal(a.Objects, b.Objects)
	})
	for first, i := 0, 1; i < len(findings); i++ {
		if findings[i].ID != findings[first].ID {
			first = i
			continue
		}
		findings[i].ID = subject.StableID("repeat", findings[first].ID, strconv.Itoa(i-first))
	}
	slices.SortStableFunc(findings, func(a, b result.Finding) int {
		return cmp.Or(
			a.Severity.Rank()-b.Severity.Rank(),
			len(b.Affects)-len(a.Affects),
			strings.Compare(a.Subject.Namespace, b.Subject.Namespace),
			strings.Compare(a.Subject.Name, b.Subject.Name),
			a.Subject.Compare(b.Subject),
			strings.Compare(a.Check, b.Check),
		)
	})
	return findings
}
