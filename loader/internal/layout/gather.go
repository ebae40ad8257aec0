package layout

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kwhy.dev/kwhy/loader/internal/coverage"
	"kwhy.dev/kwhy/loader/snapshot"
)

// mustGather is the output of OpenShift's must-gather and `oc adm inspect`.
var mustGather = &tool{
	name: "must-gather", marks: []string{"timestamp", "namespaces"},
	root: mustGatherRoot, read: readMustGatherFile,
}

func mustGatherRoot(file *File, segments []string) int {
	if !file.IsLive() {
		return 0
	}
	// Both forms name the group: GROUP/PLURAL.yaml and GROUP/PLURAL/NAME.yaml.
	first := file.Content.Objects[0]
	group, _ := snapshot.SplitAPIVersion(first.APIVersion())
	for n := 2; n <= 3; n++ {
		switch {
		case fromEnd(segments, n) != cmp.Or(group, "core"):
		case fromEnd(segments, n+1) == "cluster-scoped-resources":
			return n + 1
		case fromEnd(segments, n+1) == first.Namespace && fromEnd(segments, n+2) == "namespaces":
			return n + 2
		}
	}
	return 0
}

func readMustGatherFile(c *Capture, file *File, segments []string) bool {
	name, isData := stem(fromEnd(segments, 1))
	namespace, below := coverage.Everywhere, segments[1:]
	switch {
	case segments[0] == "namespaces" && len(segments) > 2:
		namespace, below = segments[1], segments[2:]
	case segments[0] != "cluster-scoped-resources":
		return false
	}
	switch {
	case len(below) == 6 && below[0] == "pods" && below[4] == "logs":
		return c.addLog(file, snapshot.Log{Namespace: namespace, Pod: below[1], Container: below[2]}, below[5])
	case isData && len(below) == 2 && (len(file.Content.Lists) > 0 || len(file.Content.Objects) == 0):
		c.takeList(file, listedKind(file, strings.TrimPrefix(below[0], "core"), name), namespace)
	case file.Content.IsManifest():
		// Objects in files of their own were chosen as related to something, so they cover nothing.
		c.take(file)
	default:
		return false
	}
	return true
}

func (c *Capture) addLog(file *File, log snapshot.Log, name string) bool {
	if log.Previous = name == "previous.log"; !log.Previous && name != "current.log" {
		return false
	}
	c.Logs[log] = LogFile{Path: file.Path}
	return true
}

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

// coverWhatOccurs infers the coverage of a tool that writes no lists and can be given filters. A namespace was
// taken whole if its witness is there, and then each kind that occurs anywhere was taken in it.
func coverWhatOccurs(c *Capture) {
	c.Coverage.Inferred = true
	if c.Truncated || slices.ContainsFunc(c.Contents.Problems, func(p snapshot.Problem) bool { return p.Object.Name == "" }) {
		return
	}
	kinds, _ := coverage.Census(c.Objects)
	for _, problem := range c.Contents.Problems {
		delete(kinds, problem.Object.GroupKind())
	}
	wholeCluster := false
	for _, witness := range c.Objects {
		if !coverage.IsWitness(witness) {
			continue
		}
		// A backup takes the cluster-scoped objects and the ServiceAccounts that its Pods use, whatever its filters.
		wholeCluster = wholeCluster || witness.Kind == "ClusterRole"
		for kind, namespaced := range kinds {
			if namespaced && witness.Is(snapshot.ConfigMap) {
				c.Coverage.Cover(kind, witness.Namespace)
			}
		}
	}
	for kind, namespaced := range kinds {
		if !namespaced && wholeCluster && kind != snapshot.Namespace {
			c.Coverage.Cover(kind, coverage.Everywhere)
		}
	}
}

// supportBundleKit is the bundle of Harvester and Longhorn.
var supportBundleKit = &tool{
	name: "support-bundle-kit", marks: []string{"metadata.yaml", "yamls/cluster"},
	root: kitRoot, read: readKitFile,
}

func kitRoot(file *File, segments []string) int {
	for n := 4; n <= 6 && file.IsLive(); n++ {
		if scope := fromEnd(segments, n-1); fromEnd(segments, n) == "yamls" && (scope == "cluster" || scope == "namespaced") {
			return n
		}
	}
	return 0
}

func readKitFile(c *Capture, file *File, segments []string) bool {
	name, isData := stem(fromEnd(segments, 1))
	switch {
	case file.Path == "metadata.yaml":
		c.Contents.ServerVersion = cmp.Or(file.Record.Get("kubernetesversion").Str(), file.Record.Get("kubernetesVersion").Str())
	case len(segments) == 4 && segments[0] == "logs" && strings.HasSuffix(name, ".log"):
		c.Logs[snapshot.Log{Namespace: segments[1], Pod: segments[2], Container: strings.TrimSuffix(name, ".log")}] = LogFile{Path: file.Path}
	case len(segments) == 4 && segments[0] == "logs" && strings.HasSuffix(name, ".log.1"):
		log := snapshot.Log{Namespace: segments[1], Pod: segments[2], Container: strings.TrimSuffix(name, ".log.1"), Previous: true}
		c.Logs[log] = LogFile{Path: file.Path}
	case len(segments) >= 4 && segments[0] == "yamls" && isData:
		namespace, below := coverage.Everywhere, segments[2:]
		if segments[1] == "namespaced" {
			namespace, below = segments[2], segments[3:]
		}
		kind := listedKind(file, fromEnd(below, 3), name)
		if kind == snapshot.Secret {
			// The kit keeps only Secrets of a few types.
			c.take(file)
		} else {
			c.takeList(file, kind, namespace)
		}
	default:
		return false
	}
	return true
}
