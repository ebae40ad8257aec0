package render

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kwhy.dev/kwhy/loader/render/internal/appset"
	"kwhy.dev/kwhy/loader/render/internal/files"
	"kwhy.dev/kwhy/loader/snapshot"
)

// generatorClaim claims the folder that a git generator's pattern searches.
func generatorClaim(m manager, url, pattern string) claim {
	fixed, _, _ := strings.Cut(pattern, "{{")
	base, _ := doublestar.SplitPattern(fixed)
	return newClaim(m, repositoryOf(url), base)
}

func (p *plan) applicationSetClaims(m manager) []claim {
	if m.Role == snapshot.Live {
		return nil
	}
	var claims []claim
	for url, pattern := range appset.GitPatterns(m.spec) {
		claims = append(claims, generatorClaim(m, url, pattern))
	}
	return claims
}

// planApplicationSet makes the Applications of a set that is declared. Those of a captured one were captured with it.
func (p *plan) planApplicationSet(m manager) {
	if m.Role == snapshot.Live {
		return
	}
	roots, dirs := map[repository]root{}, map[repository]string{}
	for _, c := range p.applicationSetClaims(m) {
		if at, found := p.repositories.find(c); found {
			p.searched[c.repository] = at
		}
		if at, found := p.searched[c.repository]; found {
			roots[c.repository], dirs[c.repository] = at, at.dir
		}
	}
	home := root{m.home, m.place}
	if m.home == nil {
		// A set that came in a file of its own is expanded for the repository that was given with it.
		home = root{p.sources[0], p.sources[0].Root}
		for _, name := range slices.Sorted(maps.Keys(roots)) {
			home = roots[name]
		}
	}
	j := p.add(m, root{source: home.source}, home.dir, dirs)
	j.namespace = m.ref.Namespace
	j.run = func(view *files.View, _ bool) (output, error) {
		expansion := appset.Expand(p.ctx, m.Object, generatorFiles{view, m, roots})
		for _, problem := range expansion.Problems {
			view.Warnf(m.Origin, "%s: %s", m.ref, problem)
		}
		return output{render: snapshot.Render{Tool: snapshot.Plain}, objects: expansion.Applications}, nil
	}
}

// generatorFiles shows repositories to git generators. What they read stays a manifest, if it is one.
type generatorFiles struct {
	view  *files.View
	set   manager
	roots map[repository]root
}

func (g generatorFiles) List(url, pattern string) (dirs, regular []string, given bool) {
	c := generatorClaim(g.set, url, pattern)
	at, given := g.roots[c.repository]
	if !given || !at.has(c) {
		return nil, nil, given
	}
	at.source.Walk(path.Join(at.dir, c.path), func(name string, isDir bool) bool {
		if isDir {
			dirs = append(dirs, files.Relative(at.dir, name))
		} else {
			regular = append(regular, files.Relative(at.dir, name))
		}
		return true
	})
	return dirs, regular, true
}

func (g generatorFiles) Read(url, name string) ([]byte, error) {
	at := g.roots[repositoryOf(url)]
	view := files.View{Space: at.source.Space, Budget: g.view.Budget, Repository: at.dir, Used: map[string]bool{}}
	return view.ReadFile(path.Join(at.dir, name))
}
