package loader

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"kwhy.dev/kwhy/loader/internal/limit"
	"kwhy.dev/kwhy/loader/internal/manifest"
	"kwhy.dev/kwhy/loader/snapshot"
)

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
			if setSource(file.Content.Objects, index); isListing(file, p.tree.Sole) {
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
