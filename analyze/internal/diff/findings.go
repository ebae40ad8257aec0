package diff

import (
	"slices"
	"strings"

	"kwhy.dev/kwhy/analyze/internal/subject"
	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

// findings gives those of the head that the base lacks or has in a milder form, and those that the head no longer has.
func (c *comparison) findings() (added, resolved []result.Finding) {
	before, after := bySignature(c.base.Findings), bySignature(c.head.Findings)
	for _, f := range c.head.Findings {
		if old, known := before[signature(f)]; known && old.Severity.Rank() <= f.Severity.Rank() || !c.concerns(f, c.head, c.base) {
			continue
		}
		added = append(added, c.raiseIfBroken(f))
	}
	for _, f := range c.base.Findings {
		// A cluster and a manifest are checked for different things, so that neither resolves the other's findings.
		if _, remains := after[signature(f)]; !remains && !c.mixed() && c.concerns(f, c.base, c.head) {
			resolved = append(resolved, f)
		}
	}
	return append(added, c.newProblems()...), resolved
}

func bySignature(findings []result.Finding) map[string]result.Finding {
	known := map[string]result.Finding{}
	for _, f := range slices.Backward(findings) {
		known[signature(f)] = f
	}
	return known
}

// signature is a finding's id, unless that depends on a name that changes with a generated ConfigMap's content.
func signature(f result.Finding) string {
	var keys []string
	for _, ref := range f.Objects {
		if plain := withoutHash(ref); plain != ref {
			keys = append(keys, plain.Key())
		}
	}
	if keys == nil {
		return f.ID
	}
	return f.Check + " " + withoutHash(f.Subject).Key() + " " + strings.Join(keys, " ")
}

// concerns reports whether it says anything about the change that one side has a finding and the other lacks it.
func (c *comparison) concerns(f result.Finding, has, lacks Side) bool {
	involved := append([]snapshot.Ref{f.Subject}, f.Objects...)
	switch {
	case len(lacks.Snapshot.Objects()) == 0:
		return true
	case c.mixed() && has.capture:
		return slices.ContainsFunc(append(involved, f.Affects...), func(ref snapshot.Ref) bool { return lacks.Snapshot.Get(ref) != nil })
	case c.mixed():
		// What the manifests leave out, the cluster may well have.
		return f.Check != missingReference || !slices.ContainsFunc(f.Objects, func(ref snapshot.Ref) bool {
			return has.Snapshot.Get(ref) == nil && lacks.Snapshot.Presence(ref) != snapshot.Missing
		})
	}
	unseen := slices.ContainsFunc(involved, func(ref snapshot.Ref) bool {
		presence := lacks.Snapshot.Presence(ref)
		return presence == snapshot.Unreadable || lacks.capture && presence == snapshot.NotCollected && has.Snapshot.Presence(ref) != snapshot.NotCollected
	})
	if unseen {
		c.notes.unjudgedFindings++
	}
	return !unseen
}

// newProblems makes an error of each file that can no longer be read, which would otherwise pass for a removal.
func (c *comparison) newProblems() []result.Finding {
	var findings []result.Finding
	for _, p := range c.head.Snapshot.Problems {
		isOld := slices.ContainsFunc(c.base.Snapshot.Problems, func(old snapshot.Problem) bool {
			return sharedTail(old.File, p.File) > 0 && old.Object == p.Object && withoutDigits(old.Message) == withoutDigits(p.Message)
		})
		if isOld || c.head.capture {
			continue
		}
		findings = append(findings, result.Finding{
			ID:       subject.StableID("file", p.File, "load-problem|"+withoutDigits(p.Message)),
			Check:    "load-problem",
			Severity: result.Error,
			Subject:  snapshot.Ref{Kind: "File", Name: p.File},
			Message:  "It cannot be read or rendered: " + p.Message,
			Fix:      "Correct the file. Until then, what it declares is left out of the comparison.",
			Location: result.Location{File: p.File, Line: p.Line},
		})
	}
	return findings
}

// withoutDigits lets a message stay the same when the lines that it names have moved.
func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, text)
}
