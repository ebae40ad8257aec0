package layout

import (
	"strings"

	"kwhy.dev/kwhy/loader/snapshot"
)

// crustGather keeps each object in a file of its own.
var crustGather = &tool{
	name: "crust-gather", marks: []string{"cluster/v1/namespace", "namespaces"},
	root: crustRoot, read: readCrustFile, finish: coverWhatOccurs,
}

func crustRoot(file *File, segments []string) int {
	if !file.IsLive() {
		return 0
	}
	o := file.Content.Objects[0]
	switch {
	case fromEnd(segments, 2) != strings.ToLower(o.Kind) || fromEnd(segments, 3) != strings.ReplaceAll(o.APIVersion(), "/", "-"):
	case fromEnd(segments, 4) == "cluster":
		return 4
	case fromEnd(segments, 5) == "namespaces":
		return 5
	}
	return 0
}

func readCrustFile(c *Capture, file *File, segments []string) bool {
	switch {
	case file.Path == "version.yaml":
		c.Contents.ServerVersion = file.Record.Get("gitVersion").Str()
	case len(segments) == 7 && segments[0] == "namespaces" && segments[3] == "pod":
		return c.addLog(file, snapshot.Log{Namespace: segments[1], Pod: segments[4], Container: segments[5]}, segments[6])
	case (segments[0] == "namespaces" || segments[0] == "cluster") && file.Content.IsManifest():
		c.take(file)
	default:
		return false
	}
	return true
}
