// Package layout knows how each capture tool arranges its files. It finds captures among a source's files, at any
// depth, and works out what they cover.
package layout

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"kwhy.dev/kwhy/loader/internal/coverage"
	"kwhy.dev/kwhy/loader/internal/manifest"
	"kwhy.dev/kwhy/loader/snapshot"
)

// File is a file of a source, with what was read from it.
type File struct {
	snapshot.File
	Content manifest.File
	// Record is the content of a file that describes a capture.
	Record snapshot.Value
	// Logs lists the container logs that lie among the file's objects.
	Logs []snapshot.Log
	// Unread is set on a file that is read only if it turns out to matter.
	Unread bool
}

// Capture is the output of one run of a capture tool.
type Capture struct {
	// Root is the folder that the capture starts at, with a final slash, or is empty.
	Root string
	// Files have paths that start at the Root, and are sorted.
	Files []*File
	// Truncated says that files may be missing.
	Truncated bool

	// The rest is filled in by Assemble.
	Layout, Collector string
	Objects           []*snapshot.Object
	Contents          snapshot.Contents
	// Coverage is what the tool collected, and Extra what other files beside its own add.
	Coverage, Extra coverage.Set
	Logs            map[snapshot.Log]LogFile
	Skipped         int
	Refusal         error

	tool *tool
}

// LogFile says where a log is.
type LogFile struct {
	Path string
	// Shared is set when the file holds several logs, between markers.
	Shared bool
}

// tool is one layout. To add one, write such a value and list it in tools.
type tool struct {
	name string
	// root gives the number of path segments below the capture's root, if the file shows that there is a capture.
	root func(file *File, segments []string) (below int)
	// marks are paths that only the root of such a capture has all of.
	marks []string
	// owns reports whether a file below the root is part of the capture. If it is nil, all are.
	owns func(segments []string) bool
	// read takes what it knows from one file, and reports whether it knew it.
	read func(c *Capture, file *File, segments []string) bool
	// finish runs when all files are read, and may be nil.
	finish func(c *Capture)
}

var tools = []*tool{troubleshoot, velero, supportBundleKit, crustGather, mustGather, clusterInfoDump}

// Find sorts files into the captures that they belong to, and the rest. The files must be sorted by path.
func Find(files []*File, truncated bool) (captures []*Capture, rest []*File) {
	byRoot := map[string]*Capture{}
	for _, tool := range tools {
		for _, file := range files {
			if len(file.Content.Objects)+len(file.Content.Lists) == 0 && !file.Record.Exists() {
				continue
			}
			segments := strings.Split(file.Path, "/")
			if below := tool.root(file, segments); below > 0 {
				root := strings.TrimSuffix(file.Path, path.Join(segments[len(segments)-below:]...))
				if byRoot[root] == nil {
					byRoot[root] = &Capture{Root: root, Layout: tool.name, Truncated: truncated, tool: tool}
					captures = append(captures, byRoot[root])
				}
			}
		}
	}
	for _, file := range files {
		if capture := innermost(byRoot, file.Path); capture != nil {
			capture.Files = append(capture.Files, file)
		} else {
			rest = append(rest, file)
		}
	}
	slices.SortFunc(captures, func(a, b *Capture) int { return strings.Compare(a.Root, b.Root) })
	return captures, rest
}

// IsRoot tells the root of a capture by the names in it alone.
func IsRoot(exists func(name string) bool) bool {
	return slices.ContainsFunc(tools, func(t *tool) bool {
		return !slices.ContainsFunc(t.marks, func(mark string) bool { return !exists(mark) })
	})
}

func innermost(byRoot map[string]*Capture, name string) *Capture {
	for end := len(name); end > 0 && len(byRoot) > 0; {
		end = strings.LastIndexByte(name[:end-1], '/') + 1
		if c := byRoot[name[:end]]; c != nil && (c.tool.owns == nil || c.tool.owns(strings.Split(name[end:], "/"))) {
			return c
		}
	}
	return nil
}

// Assemble gathers the objects and facts of the capture's files, and makes their paths start at its root.
func (c *Capture) Assemble() {
	c.Logs, c.Extra.Inferred = map[snapshot.Log]LogFile{}, true
	// A link out of the capture is no part of it.
	c.Files = slices.DeleteFunc(c.Files, func(file *File) bool { return file.Target != "" && !strings.HasPrefix(file.Target, c.Root) })
	for _, file := range c.Files {
		file.Path, file.Target = file.Path[len(c.Root):], strings.TrimPrefix(file.Target, c.Root)
	}
	for _, file := range c.Files {
		if file.Target == "" && !c.tool.read(c, file, strings.Split(file.Path, "/")) && !c.takeExtra(file) {
			c.Skipped++
		}
	}
	if c.tool.finish != nil {
		c.tool.finish(c)
	}
}

// take adds the objects and problems of a file that the tool wrote.
func (c *Capture) take(file *File) {
	for _, o := range file.Content.Objects {
		o.Role, o.Origin.File = snapshot.Live, file.Path
	}
	c.Objects = append(c.Objects, file.Content.Objects...)
	for _, problem := range file.Content.Problems {
		problem.File = file.Path
		c.Contents.Problems = append(c.Contents.Problems, problem)
	}
	if c.Refusal == nil {
		c.Refusal = file.Refusal()
	}
}

// takeExtra adds kubectl output that a collector or a person put beside the tool's own files.
// Manifests there, such as those copied from a node, say nothing of what the cluster holds.
func (c *Capture) takeExtra(file *File) bool {
	if !file.IsLive() {
		return false
	}
	c.take(file)
	c.Extra.Infer(file.Content)
	return true
}

// takeList adds a file that lists all objects of a kind in a namespace.
func (c *Capture) takeList(file *File, kind snapshot.GroupKind, namespace string) {
	c.take(file)
	switch lists := file.Content.Lists; {
	case kind.Kind == "":
	case file.Size == 0:
		c.Coverage.Fail(kind, namespace, file.Path+" is empty")
	case len(file.Content.Problems) > 0 || len(lists) > 0 && lists[0].Partial:
		c.Coverage.Fail(kind, namespace, "part of "+file.Path+" could not be read")
	case len(lists) == 0:
		c.Coverage.Fail(kind, namespace, file.Path+" holds no list")
	default:
		c.Coverage.Cover(kind, namespace)
	}
}

// listedKind gives the kind of a file's objects, which its list or its path must tell if it has none.
func listedKind(file *File, group, plural string) snapshot.GroupKind {
	content := file.Content
	switch {
	case len(content.Objects) > 0:
		return content.Objects[0].GroupKind()
	case len(content.Lists) > 0 && content.Lists[0].Of.Kind != "":
		return content.Lists[0].Of.GroupKind()
	}
	known, _ := snapshot.KnownResource(group, plural)
	return known.GroupKind
}

// namespaceNames gives the Namespace objects of the capture.
func (c *Capture) namespaceNames() []string {
	var names []string
	for _, o := range c.Objects {
		if o.Is(snapshot.Namespace) {
			names = append(names, o.Name)
		}
	}
	return names
}

// IsLive reports whether the file holds objects from a cluster, and no manifests.
func (f *File) IsLive() bool {
	objects := f.Content.Objects
	return len(objects) > 0 && !slices.ContainsFunc(objects, func(o *snapshot.Object) bool { return o.Role != snapshot.Live })
}

// Refusal gives the limit that the file exceeds, if any.
func (f *File) Refusal() error {
	if f.Content.Refusal == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.Path, f.Content.Refusal)
}

func (f *File) hasTypedList() bool {
	return len(f.Content.Lists) > 0 && f.Content.Lists[0].Of.Kind != ""
}

// stem cuts the extension off the name of a JSON or YAML file.
func stem(name string) (string, bool) {
	switch extension := path.Ext(name); extension {
	case ".json", ".yaml", ".yml":
		return strings.TrimSuffix(name, extension), true
	}
	return name, false
}

// fromEnd gives the nth segment from the end of a path, counted from 1, or "".
func fromEnd(segments []string, n int) string {
	if n > len(segments) {
		return ""
	}
	return segments[len(segments)-n]
}
