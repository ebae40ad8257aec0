// Package merge finds Troubleshoot specs in files and snapshots, and merges them into one.
package merge

import (
	"context"
	"io"

	"kwhy.dev/kwhy/loader/snapshot"
)

// Options choose the specs.
type Options struct {
	Specs, Values, Namespaces []string
	Selector, Mirror          string
	NoSnapshotSpecs           bool
	Dir                       string
	Stdin                     io.Reader
}

// Sources are the specs that were named, read and checked.
type Sources struct{}

// Open reads what can be read without a snapshot.
func Open(options Options) (*Sources, error) { return &Sources{}, nil } // PENDING

// Merge adds the specs of a snapshot, which may be nil, and merges them all.
func (s *Sources) Merge(ctx context.Context, snap *snapshot.Snapshot) (*Result, error) {
	return &Result{}, nil // PENDING
}
