package pipeline

import (
	"errors"
	"slices"

	"kwhy.dev/kwhy/merge"
)

// OpenSpecs reads the specs that the settings name. Call it before loading, so that a bad argument fails early,
// and then Merge the sources with each snapshot.
func (s Settings) OpenSpecs() (*merge.Sources, error) {
	if slices.Contains(s.Sources, "-") && slices.Contains(s.Specs.Sources, "-") {
		return nil, errors.New("standard input cannot be both a source and a spec")
	}
	return merge.Open(merge.Options{
		Specs:           s.Specs.Sources,
		Values:          s.Specs.Values,
		Mirror:          s.Specs.Mirror,
		Selector:        s.Specs.Selector,
		Namespaces:      s.Specs.Namespaces,
		NoSnapshotSpecs: s.Specs.NoSnapshotSpecs,
		Dir:             s.Load.Dir,
		Stdin:           s.Load.Stdin,
	})
}
