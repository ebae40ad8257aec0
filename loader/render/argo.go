package render

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"sigs.k8s.io/yaml"

	"kwhy.dev/kwhy/loader/render/internal/appset"
	"kwhy.dev/kwhy/loader/render/internal/files"
	"kwhy.dev/kwhy/loader/render/internal/helm"
	"kwhy.dev/kwhy/loader/render/internal/kustomize"
	"kwhy.dev/kwhy/loader/snapshot"
)

// applicationSources gives the sources of an Application's spec, in the order in which later ones win.
func applicationSources(spec snapshot.Value) []snapshot.Value {
	if sources := slices.Collect(spec.Get("sources").Items()); len(sources) > 0 {
		return sources
	}
	if dry := spec.Get("sourceHydrator", "drySource"); dry.Exists() {
		return []snapshot.Value{dry}
	}
	return []snapshot.Value{spec.Get("source")}
}

// pathClaim gives the claim of a source that names a path in git, rather than a chart in a registry or only a ref.
func pathClaim(m manager, source snapshot.Value) (claim, bool) {
	name := source.Get("path").Str()
	return newClaim(m, repositoryOf(source.Get("repoURL").Str()), name), name != "" && source.Get("chart").IsEmpty()
}

func (p *plan) applicationClaims(m manager) []claim {
	var claims []claim
	for _, source := range applicationSources(m.spec) {
		if c, inGit := pathClaim(m, source); inGit {
			claims = append(append(claims, c), valueClaims(m, source)...)
		}
	}
	return claims
}

// valueClaims gives the claims of the values files that a source takes from other sources.
func valueClaims(m manager, source snapshot.Value) []claim {
	var claims []claim
	for _, name := range source.Get("helm", "valueFiles").Strings() {
		if c, isRef := refClaim(m, name); isRef {
			claims = append(claims, c)
		}
	}
	return claims
}

// refClaim reads "$ref/path".
func refClaim(m manager, name string) (claim, bool) {
	first, rest, _ := strings.Cut(name, "/")
	for _, source := range applicationSources(m.spec) {
		if ref := source.Get("ref").Str(); ref != "" && first == "$"+ref {
			return newClaim(m, repositoryOf(source.Get("repoURL").Str()), rest), true
		}
	}
	return claim{}, false
}

// application is one source of an Application.
type application struct {
	manager
	source  snapshot.Value
	dir     string
	cluster cluster
	// refs has the tops of the repositories that its "$ref" values files lie in, where they are among the sources.
	refs map[repository]root
}

func (p *plan) planApplication(m manager) {
	var earlier []*job
	for i, source := range applicationSources(m.spec) {
		c, inGit := pathClaim(m, source)
		if !inGit {
			continue
		}
		at, dir, found := p.locate(c)
		if !found || !at.source.IsDir(dir) {
			continue
		}
		app := application{manager: m, source: source, dir: dir, cluster: p.capabilities(), refs: map[repository]root{}}
		var refDirs []string
		for _, values := range valueClaims(m, source) {
			if other, found := p.repositories.find(values); values.repository == c.repository {
				app.refs[values.repository] = at
			} else if found {
				app.refs[values.repository], refDirs = other, append(refDirs, other.dir)
			}
		}
		j := p.add(m, at, dir, i, refDirs)
		j.namespace, j.run, j.overrides = m.spec.Get("destination", "namespace").Str(), app.render, earlier
		earlier = append(slices.Clone(earlier), j)
	}
}

func (a application) render(view *files.View, otherDice bool) (output, error) {
	var err error
	if a.source, err = a.withOverrides(view); err != nil {
		return output{}, err
	}
	switch has := func(key string) bool { return a.source.Get(key).Exists() }; {
	case has("plugin"):
		return output{}, files.Errorf(a.Origin, "it uses a config management plugin, and kwhy runs none")
	case has("helm"):
		return a.renderChart(view, otherDice)
	case has("kustomize"), !has("directory") && kustomize.FileIn(view.Space, a.dir) != "":
		return a.buildKustomization(view)
	case !has("directory") && isChart(view, a.dir):
		return a.renderChart(view, otherDice)
	}
	return a.readDirectory(view)
}

// withOverrides applies the files in which a repository, or Argo CD's image updater, overrides the source's settings.
func (a application) withOverrides(view *files.View) (snapshot.Value, error) {
	source := a.source
	for _, base := range []string{".argocd-source.yaml", ".argocd-source-" + a.Name + ".yaml"} {
		name := path.Join(a.dir, base)
		text, err := view.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return source, view.Unreadable(name, err)
		}
		var overrides map[string]any
		if err := yaml.Unmarshal(text, &overrides); err != nil {
			return source, files.YAMLError(view.Display(name), err)
		}
		source = snapshot.ValueOf(appset.MergePatch(source.Decode(), overrides))
	}
	return source, nil
}

// expand fills in Argo CD's build environment. The commit is not known, so the revision stands in for it.
func (a application) expand(text string) string {
	revision := cmp.Or(a.source.Get("targetRevision").Str(), "HEAD")
	environment := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   a.Name,
		"ARGOCD_APP_NAMESPACE":              a.spec.Get("destination", "namespace").Str(),
		"ARGOCD_APP_PROJECT_NAME":           a.spec.Get("project").Str(),
		"ARGOCD_APP_REVISION":               revision,
		"ARGOCD_APP_REVISION_SHORT":         revision,
		"ARGOCD_APP_REVISION_SHORT_8":       revision,
		"ARGOCD_APP_SOURCE_PATH":            a.source.Get("path").Str(),
		"ARGOCD_APP_SOURCE_REPO_URL":        a.source.Get("repoURL").Str(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": a.source.Get("targetRevision").Str(),
	}
	return os.Expand(text, func(name string) string { return environment[name] })
}

func (a application) buildKustomization(view *files.View) (output, error) {
	if kustomize.FileIn(view.Space, a.dir) == "" {
		return output{}, files.Errorf(a.Origin, "%s has no kustomization.yaml", view.Display(a.dir))
	}
	settings := a.source.Get("kustomize")
	edits := kustomize.Edits{
		From: a.Origin, Namespace: settings.Get("namespace").Str(),
		NamePrefix: settings.Get("namePrefix").Str(), NameSuffix: settings.Get("nameSuffix").Str(),
		Patches:     slices.Collect(settings.Get("patches").Items()),
		Components:  presentComponents(view, a.dir, settings),
		Labels:      settings.Get("commonLabels").StringMap(),
		Annotations: settings.Get("commonAnnotations").StringMap(),
		Replicas:    map[string]int64{},

		LabelSelectors: !settings.Get("labelWithoutSelector").True(), LabelTemplates: settings.Get("labelIncludeTemplates").True(),
	}
	for _, image := range settings.Get("images").Strings() {
		edits.Images = append(edits.Images, kustomize.ParseImage(a.expand(image)))
	}
	for replicas := range settings.Get("replicas").Items() {
		edits.Replicas[replicas.Get("name").Str()] = replicas.Get("count").IntOr(0)
	}
	for key, value := range edits.Labels {
		edits.Labels[key] = a.expand(value)
	}
	if settings.Get("commonAnnotationsEnvsubst").True() {
		for key, value := range edits.Annotations {
			edits.Annotations[key] = a.expand(value)
		}
	}
	// Whether Argo CD lets a kustomization name files outside its folder is a setting of the server.
	return buildKustomization(view, kustomize.Request{Dir: a.dir, Edits: edits, Unrestricted: true})
}

// presentComponents reads the components of an Application or a Kustomization, which spell them alike.
func presentComponents(view *files.View, dir string, settings snapshot.Value) []string {
	return slices.DeleteFunc(settings.Get("components").Strings(), func(component string) bool {
		return settings.Get("ignoreMissingComponents").True() && !view.IsDir(path.Join(dir, component))
	})
}

func (a application) readDirectory(view *files.View) (output, error) {
	settings := a.source.Get("directory")
	include, includeErr := glob.Compile(cmp.Or(settings.Get("include").Str(), "*"))
	exclude, excludeErr := glob.Compile(settings.Get("exclude").Str())
	if err := cmp.Or(includeErr, excludeErr); err != nil {
		return output{}, files.Errorf(a.Origin, "directory.include or exclude is not a pattern: %w", err)
	}
	var names []string
	view.Walk(a.dir, func(name string, isDir bool) bool {
		switch relative := files.Relative(a.dir, name); {
		case isDir:
			return settings.Get("recurse").True() && !isChart(view, name)
		case !include.Match(relative) || exclude.Match(relative):
		case path.Ext(name) == ".jsonnet":
			view.Warnf(snapshot.Origin{File: view.Display(name)}, "Jsonnet is not rendered, so %s may deploy more than is shown", a.ref)
		case isManifestName(name):
			names = append(names, name)
		}
		return false
	})
	return readManifests(view, names, func(text []byte) bool { return bytes.Contains(text, []byte("+argocd:skip-file-rendering")) })
}

// isChart reports whether a folder holds templates, which are never read as YAML.
func isChart(view *files.View, dir string) bool { return view.IsFile(path.Join(dir, helm.ChartFile)) }
