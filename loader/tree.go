package loader

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"kwhy.dev/kwhy/loader/internal/coverage"
	"kwhy.dev/kwhy/loader/internal/layout"
	"kwhy.dev/kwhy/loader/internal/limit"
	"kwhy.dev/kwhy/loader/internal/manifest"
	"kwhy.dev/kwhy/loader/internal/scan"
	"kwhy.dev/kwhy/loader/internal/volume"
	"kwhy.dev/kwhy/loader/snapshot"
)

const (
	layoutManifests = "manifests"
	layoutObjects   = "objects"
)

// tree holds the files of a folder or archive that belong to no capture.
type tree struct {
	Tree
	files []*layout.File
	store snapshot.Store
	sole  bool
}

func (l *loading) loosePart(source *source, result *scan.Result) *part {
	name := path.Join(source.name, result.Path)
	t := &tree{files: result.Loose, sole: result.Sole, store: scan.NewStore(result.Volume, "", result.Loose, nil, l.limits)}
	dir := name
	if result.Sole {
		dir = path.Dir(name)
	}
	if dir != "." {
		t.Prefix = dir + "/"
	}
	if _, isFolder := result.Volume.(volume.Folder); result.Path == "" && (isFolder || result.Sole) {
		t.Disk = source.disk
	}
	for _, file := range t.files {
		if locate(file, t.Prefix); isListing(file, t.sole) {
			continue
		}
		if file.Target == "" || t.Disk == "" {
			t.Files = append(t.Files, file.Path)
		}
		t.Objects = append(t.Objects, file.Content.Objects...)
	}
	return &part{Source: snapshot.Source{Name: name, Layout: layoutManifests, Store: t.store}, tree: t}
}

// isListing tells saved kubectl output, which no renderer needs, from a manifest that was exported from a cluster.
func isListing(file *layout.File, sole bool) bool {
	return file.IsLive() && (sole || len(file.Content.Lists) > 0)
}

// locate makes the origins in a file start at the working directory.
func locate(file *layout.File, prefix string) {
	name := prefix + file.Path
	for _, o := range file.Content.Objects {
		if o.Origin.File = name; name == scan.Stdin && o.Origin.Template != "" {
			// A line of a pipe leads nowhere.
			o.Origin = snapshot.Origin{File: o.Origin.Template}
		}
	}
	for i := range file.Content.Problems {
		file.Content.Problems[i].File = name
	}
}

func isMarker(file *layout.File) bool { return slices.Contains(renderMarkers, path.Base(file.Path)) }

// mayDeclare reports whether any file could give an object or a problem.
func (t *tree) mayDeclare() bool {
	return slices.ContainsFunc(t.files, func(file *layout.File) bool {
		return file.Content.IsManifest() || file.Content.Refusal != nil || isMarker(file)
	})
}

// readTrees renders what can be rendered, and takes the other loose files as they are.
func (l *loading) readTrees(ctx context.Context) error {
	rendered, err := l.render(ctx)
	if err != nil {
		return err
	}
	plain := plainFiles{renders: map[string]*snapshot.Render{}, taken: map[string]bool{}}
	for _, p := range l.parts {
		if p.tree == nil {
			continue
		}
		for _, o := range rendered[p].Objects {
			o.Role = snapshot.Declared
		}
		p.objects, p.contents.Problems = rendered[p].Objects, append(p.contents.Problems, rendered[p].Problems...)
		if err := plain.take(p, rendered[p].Consumed); err != nil {
			return err
		}
	}
	return nil
}

func (l *loading) render(ctx context.Context) (map[*part]Rendered, error) {
	var parts []*part
	var trees []Tree
	var captured []*snapshot.Object
	rendered := map[*part]Rendered{}
	for index, p := range l.parts {
		setSource(p.objects, index)
		captured = append(captured, p.objects...)
		if p.tree == nil {
			continue
		}
		for _, file := range p.tree.files {
			if setSource(file.Content.Objects, index); isListing(file, p.tree.sole) {
				captured = append(captured, file.Content.Objects...)
			}
		}
		if l.Renderer == nil {
			rendered[p] = p.tree.unrendered()
		} else if len(p.tree.Files) > 0 {
			release, err := p.tree.mount(ctx, l.limits)
			if err != nil {
				return nil, fmt.Errorf("reading %s: %w", p.Name, err)
			}
			defer release()
			parts, trees = append(parts, p), append(trees, p.tree.Tree)
		}
	}
	if len(trees) == 0 {
		return rendered, nil
	}
	reader := &reader{ctx: ctx, limits: l.limits}
	results, err := l.Renderer.Render(ctx, trees, captured, reader)
	for i, result := range results {
		rendered[parts[i]] = result
	}
	return rendered, cmp.Or(reader.refusal, err)
}

// unrendered sets charts and kustomizations aside, because their files are no manifests as they stand.
func (t *tree) unrendered() Rendered {
	result := Rendered{Consumed: map[string]bool{}}
	var dirs []string
	for _, file := range t.files {
		if isMarker(file) {
			dirs = append(dirs, strings.TrimSuffix(file.Path, path.Base(file.Path)))
			result.Problems = append(result.Problems, snapshot.Problem{File: t.Prefix + file.Path, Message: "not rendered: no renderer was given"})
		}
	}
	for _, name := range t.Files {
		result.Consumed[name] = slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(name, dir) })
	}
	return result
}

// mount sets the FS. On disk it refuses every path and link that leads outside.
func (t *tree) mount(ctx context.Context, limits limit.Set) (release func(), err error) {
	if t.Disk == "" {
		t.FS = lazyFS(sync.OnceValues(func() (fs.FS, error) { return t.unpack(ctx, limits) }))
		return func() {}, nil
	}
	root, err := os.OpenRoot(t.Disk)
	if err != nil {
		return nil, volume.Cause(err)
	}
	t.FS = root.FS()
	return func() { _ = root.Close() }, nil
}

func (t *tree) unpack(ctx context.Context, limits limit.Set) (fs.FS, error) {
	files, room := fstest.MapFS{}, limits.FileBytes
	wanted := slices.DeleteFunc(slices.Clone(t.Files), func(name string) bool { return path.Ext(name) == ".log" })
	for _, file := range t.files {
		if _, found := slices.BinarySearch(wanted, file.Path); found {
			if room -= file.Size; room < 0 {
				return nil, limits.FileTooLarge()
			}
		}
	}
	return files, t.store.ReadFiles(ctx, wanted, func(name string, content io.Reader) error {
		data, err := io.ReadAll(content)
		files[name] = &fstest.MapFile{Data: data, Mode: 0o444}
		return err
	})
}

// lazyFS unpacks an archive into memory only if a renderer opens something in it.
type lazyFS func() (fs.FS, error)

func (l lazyFS) Open(name string) (fs.File, error) {
	files, err := l()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return files.Open(name)
}

// plainFiles takes the files that no renderer consumed. The manifests of one folder make one render, as they do for
// `kubectl apply -f`, so that staging/ and prod/ may declare the same object.
type plainFiles struct {
	renders map[string]*snapshot.Render
	// taken holds the files on disk that were read, so that one that two sources reach counts once.
	taken map[string]bool
}

func (f plainFiles) take(p *part, consumed map[string]bool) error {
	inferred := &coverage.Set{Inferred: true}
	p.coverage = append(p.coverage, inferred)
	for _, file := range p.tree.files {
		place := filepath.Join(cmp.Or(p.tree.Disk, p.Name), file.Path)
		if consumed[file.Path] || file.Target != "" || f.taken[place] {
			continue
		}
		f.taken[place] = true
		if file.Content.Refusal != nil {
			return fmt.Errorf("reading %s%w", p.tree.Prefix, file.Refusal())
		}
		if !file.Content.IsManifest() {
			p.Skipped++
		}
		if file.IsLive() {
			p.Layout = layoutObjects
		}
		inferred.Infer(file.Content)
		for _, o := range file.Content.Objects {
			if o.Role == snapshot.Declared {
				o.Render = f.renderOf(filepath.Dir(place), p.tree.Prefix+file.Path, p.tree.sole)
			}
		}
		p.objects, p.contents.Problems = append(p.objects, file.Content.Objects...), append(p.contents.Problems, file.Content.Problems...)
	}
	return nil
}

// renderOf gives the render of a folder. It goes by the name of a file if the user named only that one.
func (f plainFiles) renderOf(folder, file string, sole bool) *snapshot.Render {
	render := f.renders[folder]
	if render == nil {
		render = &snapshot.Render{Tool: snapshot.Plain, Path: file}
		f.renders[folder] = render
	}
	if !sole || render.Path != file {
		render.Path = path.Dir(file)
	}
	return render
}

// reader parses for a Renderer, and remembers a refusal, which ends the load.
type reader struct {
	ctx    context.Context
	limits limit.Set

	mutex   sync.Mutex
	refusal error
}

func (r *reader) Read(file string, content []byte) ([]*snapshot.Object, []snapshot.Problem) {
	read := manifest.Read(r.ctx, content, manifest.Options{File: file, Limits: r.limits})
	for _, o := range read.Objects {
		o.Origin.Template = ""
	}
	if read.Refusal != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.refusal = cmp.Or(r.refusal, fmt.Errorf("reading %s: %w", file, read.Refusal))
	}
	return read.Objects, read.Problems
}
