// Package coverage records which kinds a source collected in which namespaces.
package coverage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"kwhy.dev/kwhy/loader/snapshot"
)

// Everywhere stands for all namespaces, and for the cluster scope.
const Everywhere = ""

// Set is the coverage of one source. The zero value covers nothing.
type Set struct {
	// Inferred says that the source does not state what it holds.
	Inferred bool
	kinds    map[snapshot.GroupKind]*record
}

type record struct {
	covered map[string]bool
	failed  map[string]string
}

func (s *Set) of(kind snapshot.GroupKind) *record {
	if s.kinds == nil {
		s.kinds = map[snapshot.GroupKind]*record{}
	}
	if s.kinds[kind] == nil {
		s.kinds[kind] = &record{covered: map[string]bool{}, failed: map[string]string{}}
	}
	return s.kinds[kind]
}

// Cover records that all objects of a kind in a namespace were collected.
func (s *Set) Cover(kind snapshot.GroupKind, namespace string) { s.of(kind).covered[namespace] = true }

// Fail records that a collection failed, which outweighs Cover. The first message is kept.
func (s *Set) Fail(kind snapshot.GroupKind, namespace, message string) {
	r := s.of(kind)
	r.failed[namespace] = cmp.Or(r.failed[namespace], message, "the collection failed")
}

// Failed reports whether the collection of a kind failed as a whole.
func (s *Set) Failed(kind snapshot.GroupKind) bool {
	r := s.kinds[kind]
	return r != nil && r.failed[Everywhere] != ""
}

// Widen covers a kind everywhere if it was tried in each of the cluster's namespaces.
func (s *Set) Widen(allNamespaces []string) {
	for _, r := range s.kinds {
		untried := func(namespace string) bool { return !r.covered[namespace] && r.failed[namespace] == "" }
		if len(allNamespaces) > 0 && len(r.covered) > 0 && !slices.ContainsFunc(allNamespaces, untried) {
			r.covered[Everywhere] = true
		}
	}
}

// Covers reports whether a kind was collected in a namespace.
func (s *Set) Covers(kind snapshot.GroupKind, namespace string) bool {
	r := s.kinds[kind]
	switch {
	case r == nil || r.failed[namespace] != "":
		return false
	case r.covered[namespace]:
		return true
	}
	return r.covered[Everywhere] && r.failed[Everywhere] == ""
}

// Merge joins the coverage of several sources. A failure counts only if no other source made up for it.
func Merge(sets []*Set) []snapshot.Coverage {
	kinds := map[snapshot.GroupKind]bool{}
	for _, set := range sets {
		for kind := range set.kinds {
			kinds[kind] = true
		}
	}
	merged := make([]snapshot.Coverage, 0, len(kinds))
	for kind := range kinds {
		merged = append(merged, mergeKind(kind, sets))
	}
	slices.SortFunc(merged, func(a, b snapshot.Coverage) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Kind, b.Kind))
	})
	return merged
}

func mergeKind(kind snapshot.GroupKind, sets []*Set) snapshot.Coverage {
	merged := snapshot.Coverage{GroupKind: kind, Namespaces: []string{}}
	coveredBy := func(namespace string, inferredToo bool) bool {
		return slices.ContainsFunc(sets, func(s *Set) bool { return (inferredToo || !s.Inferred) && s.Covers(kind, namespace) })
	}
	covered, failed := map[string]bool{}, map[string]string{}
	for _, set := range sets {
		r := set.kinds[kind]
		if r == nil {
			continue
		}
		for namespace := range r.covered {
			if set.Covers(kind, namespace) {
				covered[namespace] = true
				merged.Inferred = merged.Inferred || !coveredBy(namespace, false)
			}
		}
		for namespace, message := range r.failed {
			if !coveredBy(namespace, true) {
				failed[namespace] = cmp.Or(failed[namespace], message)
			}
		}
	}
	if merged.Everywhere = covered[Everywhere]; !merged.Everywhere {
		merged.Namespaces = append(merged.Namespaces, slices.Sorted(maps.Keys(covered))...)
	}
	for _, namespace := range slices.Sorted(maps.Keys(failed)) {
		merged.Failures = append(merged.Failures, snapshot.Failure{Namespace: namespace, Message: failed[namespace]})
	}
	return merged
}
