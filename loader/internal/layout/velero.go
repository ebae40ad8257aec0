package layout

import (
	"path"
	"slices"
	"strings"
)

// velero is a Velero backup.
var velero = &tool{
	name: "velero", marks: []string{"metadata/version", "resources"},
	root: veleroRoot, read: readVeleroFile, finish: coverWhatOccurs,
}

func veleroRoot(file *File, segments []string) int {
	if !file.IsLive() || !strings.HasSuffix(file.Path, ".json") {
		return 0
	}
	scope := 2
	if fromEnd(segments, 3) == "namespaces" && fromEnd(segments, 2) == file.Content.Objects[0].Namespace {
		scope = 3
	} else if fromEnd(segments, 2) != "cluster" {
		return 0
	}
	// A folder for the API version may come between the resource and its scope.
	for n := scope + 2; n <= scope+3; n++ {
		if fromEnd(segments, n) == "resources" {
			return n
		}
	}
	return 0
}

func readVeleroFile(c *Capture, file *File, segments []string) bool {
	if segments[0] != "resources" || len(segments) < 4 {
		return file.Path == "metadata/version"
	}
	// Each object is there again under its API version.
	if segments[2] != "namespaces" && segments[2] != "cluster" && c.file(path.Join(slices.Delete(segments, 2, 3)...)) != nil {
		return true
	}
	c.take(file)
	return file.Content.IsManifest()
}
