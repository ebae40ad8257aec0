// Package subject finds the root controller and the application of an object.
package subject

import (
	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

// Index resolves subjects in one snapshot. It is safe for concurrent use.
type Index struct{ snap *snapshot.Snapshot }

// New makes an index.
func New(snap *snapshot.Snapshot) *Index { return &Index{snap: snap} }

// Of gives the subject of an object, which need not be in the snapshot.
func (ix *Index) Of(ref snapshot.Ref) result.Subject { return result.Subject{Ref: ref} } // PENDING

// Chain gives the object and its controllers, from the object upward.
func (ix *Index) Chain(ref snapshot.Ref) []result.ChainLink { return []result.ChainLink{{Ref: ref}} } // PENDING

// Finding starts a finding about an object: its subject, id and location, with the object among its Objects.
// Where one subject can have several findings of a check, the target's key tells them apart.
func (ix *Index) Finding(check string, severity result.Severity, about snapshot.Ref, targetKey string) result.Finding {
	return result.Finding{Check: check, Severity: severity, Subject: about, Objects: []result.Ref{about}} // PENDING
}

// Overlay gives the application that the object's own labels and annotations name, or nil.
func Overlay(o *snapshot.Object, allowBareApp bool) *result.App { return nil } // PENDING
