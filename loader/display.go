package loader

import (
	"path/filepath"
)

// DisplayPath writes a path for results, which must not depend on where they were made: relative to dir (or the
// working directory, if dir is empty) where it lies below that, and otherwise as its last element alone.
func DisplayPath(dir, path string) string {
	if !filepath.IsAbs(path) {
		return filepath.ToSlash(filepath.Clean(path))
	}
	if base, err := filepath.Abs(dir); err == nil {
		if relative, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return filepath.Base(path)
}
