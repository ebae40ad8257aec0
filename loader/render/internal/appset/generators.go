package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"kwhy.dev/kwhy/loader/snapshot"
)

const (
	// Argo CD lets a matrix or merge hold one more, and no deeper.
	maxNesting      = 2
	maxApplications = 10_000
)

// parameters are what one Application's template is filled from.
type parameters = map[string]any

func (e *expander) generate(generator snapshot.Value, depth int) (all []parameters, err error) {
	if depth > maxNesting {
		return nil, errors.New("generators are nested deeper than Argo CD allows")
	}
	for name, settings := range generator.Fields() {
		switch name {
		case "selector":
		case "list":
			all, err = e.list(settings)
		case "git":
			all, err = e.git(settings)
		case "matrix":
			all, err = e.matrix(settings, depth)
		case "merge":
			all, err = e.merge(settings, depth)
		default:
			err = fmt.Errorf("a %s generator cannot be resolved offline; add a capture of the cluster as a source", name)
		}
		if err != nil {
			return nil, err
		}
	}
	if !generator.Get("selector").Exists() {
		return all, nil
	}
	var written metav1.LabelSelector
	if json.Unmarshal([]byte(generator.Get("selector").JSON()), &written) != nil {
		return nil, errors.New("its selector is not a label selector")
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return nil, fmt.Errorf("its selector: %w", err)
	}
	return slices.DeleteFunc(all, func(p parameters) bool { return !selector.Matches(labels.Set(flatten(p))) }), nil
}

func (e *expander) list(settings snapshot.Value) ([]parameters, error) {
	var all, more []parameters
	for element := range settings.Get("elements").Items() {
		fields, isMap := element.Decode().(parameters)
		if !isMap {
			return nil, errors.New("an element of the list is not a map")
		}
		all = append(all, fields)
	}
	if yaml.Unmarshal([]byte(settings.Get("elementsYaml").Str()), &more) != nil {
		return nil, errors.New("elementsYaml is not a list of maps")
	}
	return append(all, more...), nil
}

func (e *expander) git(settings snapshot.Value) ([]parameters, error) {
	wantsFiles := settings.Get("directories").IsEmpty()
	names, err := e.matches(settings, wantsFiles)
	if err != nil {
		return nil, err
	}
	var all []parameters
	for _, name := range names {
		contents, dir, file := []parameters{{}}, name, ""
		if wantsFiles {
			dir, file = path.Dir(name), path.Base(name)
			if contents, err = e.readParameters(settings.Get("repoURL").Str(), name); err != nil {
				return nil, err
			}
		}
		for _, content := range contents {
			place := e.pathParameters(dir, file)
			if prefix := settings.Get("pathParamPrefix").Str(); prefix != "" {
				place = parameters{prefix: place}
			}
			p := MergePatch(content, place).(parameters)
			if values := settings.Get("values"); !values.IsEmpty() {
				if p["values"], err = e.fill(values.Decode(), p); err != nil {
					return nil, err
				}
			}
			all = append(all, p)
		}
	}
	return all, nil
}

// matches gives the folders or files that some entry includes and none excludes.
func (e *expander) matches(settings snapshot.Value, wantsFiles bool) ([]string, error) {
	entries, match := settings.Get("directories"), func(pattern, name string) bool {
		matches, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return matches && !strings.Contains("/"+name, "/.")
	}
	if wantsFiles {
		entries, match = settings.Get("files"), doublestar.MatchUnvalidated
	}
	found := map[string]bool{}
	for entry := range entries.Items() {
		if entry.Get("exclude").True() {
			continue
		}
		names, files, given := e.repositories.List(settings.Get("repoURL").Str(), entry.Get("path").Str())
		if !given {
			return nil, errElsewhere
		} else if wantsFiles {
			names = files
		}
		for _, name := range names {
			if match(entry.Get("path").Str(), name) {
				found[name] = true
			}
		}
	}
	for entry := range entries.Items() {
		if entry.Get("exclude").True() {
			maps.DeleteFunc(found, func(name string, _ bool) bool { return match(entry.Get("path").Str(), name) })
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

func (e *expander) readParameters(url, name string) ([]parameters, error) {
	text, err := e.repositories.Read(url, name)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	var one parameters
	if yaml.Unmarshal(text, &one) == nil {
		return []parameters{one}, nil
	}
	var several []parameters
	if yaml.Unmarshal(text, &several) != nil {
		return nil, fmt.Errorf("%s is not a map or a list of maps", name)
	}
	return several, nil
}

func (e *expander) pathParameters(dir, file string) parameters {
	details := parameters{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		details["filename"], details["filenameNormalized"] = file, normalize(file)
	}
	if e.goTemplate {
		details["path"], details["segments"] = dir, strings.Split(dir, "/")
		return parameters{"path": details}
	}
	flat := parameters{"path": dir}
	for key, value := range details {
		flat["path."+key] = value
	}
	for i, segment := range strings.Split(dir, "/") {
		flat[fmt.Sprintf("path[%d]", i)] = segment
	}
	return flat
}

// matrix combines two generators. The second may use the parameters of the first.
func (e *expander) matrix(settings snapshot.Value, depth int) ([]parameters, error) {
	generators := slices.Collect(settings.Get("generators").Items())
	if len(generators) != 2 {
		return nil, errors.New("a matrix needs two generators")
	}
	rows, err := e.generate(generators[0], depth+1)
	if err != nil {
		return nil, err
	}
	var all []parameters
	for _, row := range rows {
		second, err := e.fillGenerator(generators[1], row)
		if err != nil {
			return nil, err
		}
		columns, err := e.generate(second, depth+1)
		if err != nil {
			return nil, err
		}
		if len(all)+len(columns) > maxApplications {
			return nil, fmt.Errorf("the matrix makes more than %d Applications", maxApplications)
		}
		for _, column := range columns {
			all = append(all, MergePatch(column, row).(parameters))
		}
	}
	return all, nil
}

// fillGenerator fills in a generator, apart from its values and template, which need its own parameters too.
func (e *expander) fillGenerator(generator snapshot.Value, p parameters) (snapshot.Value, error) {
	filled := parameters{}
	for name, settings := range generator.Fields() {
		fields := parameters{}
		for key, field := range settings.Fields() {
			var err error
			if fields[key] = field.Decode(); key == "values" || key == "template" {
				continue
			}
			if fields[key], err = e.fill(fields[key], p); err != nil {
				return snapshot.Value{}, err
			}
		}
		filled[name] = fields
	}
	return snapshot.ValueOf(filled), nil
}

// merge lays the parameters of later generators over those of the first that agree on the merge keys.
func (e *expander) merge(settings snapshot.Value, depth int) ([]parameters, error) {
	identity := func(p parameters) string {
		flat := flatten(p)
		var parts []string
		for _, key := range settings.Get("mergeKeys").Strings() {
			parts = append(parts, flat[key])
		}
		return strings.Join(parts, "\x00")
	}
	var all []parameters
	var places map[string]int
	for generator := range settings.Get("generators").Items() {
		generated, err := e.generate(generator, depth+1)
		if err != nil {
			return nil, err
		}
		if places == nil {
			all, places = generated, map[string]int{}
			for i, p := range all {
				places[identity(p)] = i
			}
			continue
		}
		for _, p := range generated {
			if i, known := places[identity(p)]; known {
				all[i] = MergePatch(all[i], p).(parameters)
			}
		}
	}
	return all, nil
}
