package fold

import (
	"reflect"
	"strings"
	"testing"

	"github.com/replicatedhq/troubleshoot/pkg/apis/troubleshoot/v1beta2"

	"kwhy.dev/kwhy/merge/internal/spec"
)

// A newer Troubleshoot can bring collectors, whose conflicts would otherwise go unseen.
func TestEveryCollectorHasItsPathsMadeOfItsOwnFields(t *testing.T) {
	for section, item := range map[spec.Section]reflect.Type{
		spec.Collectors: reflect.TypeFor[v1beta2.Collect](), spec.HostCollectors: reflect.TypeFor[v1beta2.HostCollect](),
	} {
		for field := range item.Fields() {
			name := jsonName(field)
			template, known := outputPaths[kind{section, name}]
			if !known && name != "kubernetes" { // upstream has no code for it
				t.Errorf("%s %s has no entry in outputPaths", section, name)
			}
			own := map[string]bool{}
			for _, inner := range reflect.VisibleFields(field.Type.Elem()) {
				own[jsonName(inner)] = true
			}
			for _, choices := range placeholder.FindAllString(template, -1) {
				for choice := range strings.SplitSeq(strings.Trim(choices, "{!}"), "|") {
					if !own[choice] && !strings.HasPrefix(choice, "'") {
						t.Errorf("%s %s has no field %s", section, name, choice)
					}
				}
			}
		}
	}
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
