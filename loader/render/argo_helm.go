package render

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kwhy.dev/kwhy/loader/render/internal/files"
	"kwhy.dev/kwhy/loader/render/internal/helm"
)

var bareComma = regexp.MustCompile(`(^|[^\\]),`)

func (a application) renderChart(view *files.View, otherDice bool) (output, error) {
	settings := a.source.Get("helm")
	values, err := a.values(view)
	if err != nil {
		return output{}, err
	}
	release := helm.Release{
		Path: a.dir, Name: cmp.Or(settings.Get("releaseName").Str(), a.Name), Values: values, OtherDice: otherDice,
		Namespace:   cmp.Or(settings.Get("namespace").Str(), a.spec.Get("destination", "namespace").Str(), "default"),
		KubeVersion: cmp.Or(settings.Get("kubeVersion").Str(), a.cluster.kubeVersion),
		APIVersions: settings.Get("apiVersions").Strings(),
		SkipCRDs:    settings.Get("skipCrds").True(), SkipTests: settings.Get("skipTests").True(),
		SkipSchema: settings.Get("skipSchemaValidation").True(),
	}
	if release.APIVersions == nil {
		release.APIVersions = a.cluster.apiVersions
	}
	return renderChart(view, release)
}

// values merges, weakest first: values files, inline values, parameters, and file parameters.
func (a application) values(view *files.View) (helm.Values, error) {
	settings, values := a.source.Get("helm"), helm.Values{}
	for _, name := range settings.Get("valueFiles").Strings() {
		err := a.readValuesFiles(view, name, values.Merge)
		if err != nil && (!errors.Is(err, fs.ErrNotExist) || !settings.Get("ignoreMissingValueFiles").True()) {
			return nil, err
		}
	}
	inline := settings.Get("values").Str()
	if object := settings.Get("valuesObject"); object.Exists() {
		inline = object.JSON()
	}
	if err := values.Merge("helm.values", []byte(inline)); err != nil {
		return nil, files.Errorf(a.Origin, "%v", err)
	}
	parameters := slices.Collect(settings.Get("parameters").Items())
	for _, asString := range []bool{false, true} {
		for _, parameter := range parameters {
			set, value := values.Set, a.expand(parameter.Get("value").Str())
			if parameter.Get("forceString").True() != asString {
				continue
			} else if asString {
				set = values.SetString
			}
			if isList := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}"); !isList {
				for bareComma.MatchString(value) {
					value = bareComma.ReplaceAllString(value, `$1\,`)
				}
			}
			if err := set(parameter.Get("name").Str() + "=" + value); err != nil {
				return nil, files.Errorf(a.Origin, "helm.parameters: %w", err)
			}
		}
	}
	for parameter := range settings.Get("fileParameters").Items() {
		set := func(_ string, text []byte) error { return values.SetText(parameter.Get("name").Str(), string(text)) }
		if err := a.readValuesFiles(view, parameter.Get("path").Str(), set); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// readValuesFiles reads what a name or pattern leads to: from the chart, from the top of the repository if it
// starts with "/", or from the top of another source's if it starts with "$ref/".
func (a application) readValuesFiles(view *files.View, name string, use func(shown string, text []byte) error) error {
	from, target := view, path.Join(a.dir, a.expand(name))
	if c, isRef := refClaim(a.manager, name); isRef {
		other, given := a.refs[c.repository]
		if !given {
			view.Warnf(a.Origin, "%s is rendered without the values in %s, whose repository is not among the sources", a.ref, name)
			return nil
		}
		from = &files.View{Space: other.source.Space, Budget: view.Budget, Repository: other.dir, Used: view.Used}
		target = path.Join(other.dir, a.expand(c.path))
	} else if strings.Contains(name, "://") {
		view.Warnf(a.Origin, "%s is rendered without the values in %s, because kwhy never downloads", a.ref, files.WithoutCredentials(name))
		return nil
	} else if path.IsAbs(name) {
		target = path.Join(view.Repository, a.expand(name))
	}
	targets := []string{target}
	if strings.ContainsAny(name, "*?[") && files.Within(from.Repository, target) {
		targets = nil
		pattern := files.Relative(from.Repository, target)
		base, _ := doublestar.SplitPattern(pattern)
		from.Walk(path.Join(from.Repository, base), func(candidate string, isDir bool) bool {
			if !isDir && doublestar.MatchUnvalidated(pattern, files.Relative(from.Repository, candidate)) {
				targets = append(targets, candidate)
			}
			return true
		})
		if targets == nil {
			return files.Errorf(a.Origin, "the values files %s: %w", name, fs.ErrNotExist)
		}
	}
	for _, target := range targets {
		text, err := from.ReadFile(target)
		if err != nil {
			return files.Errorf(a.Origin, "the values file %s: %w", name, err)
		}
		if err := use(from.Display(target), text); err != nil {
			return err
		}
	}
	return nil
}
