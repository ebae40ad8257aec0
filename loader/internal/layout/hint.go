package layout

import (
	"strings"

	"kwhy.dev/kwhy/loader/internal/manifest"
)

// Hint is what a path alone says of a file. An archive is read in one pass, before its layout is known.
type Hint struct {
	// Objects says that a capture would keep objects here, and Type which, if the path tells.
	Objects bool
	Type    manifest.Type
	// Record says that a capture would describe itself here.
	Record bool
	// Twin says that a capture would keep a second copy here, so that the file is best left Unread for now.
	Twin bool
}

// HintFor judges a path, whatever folders the capture's root lies in.
func HintFor(name string) Hint {
	segments := strings.Split(name, "/")
	if below := belowResources(segments); below != nil {
		return bundleHint(below)
	}
	last := fromEnd(segments, 1)
	isProbeOrRelease := func(dir string) bool { return dir == "secrets" || dir == "configmaps" || dir == "helm" }
	switch {
	case last == "version.yaml" || last == "metadata.yaml" || last == "cluster_version.json":
		return Hint{Record: true}
	case strings.HasSuffix(last, ".json"):
		return Hint{Record: fromEnd(segments, 2) == "helm" || isProbeOrRelease(fromEnd(segments, 3)) || isProbeOrRelease(fromEnd(segments, 4))}
	}
	return Hint{}
}
