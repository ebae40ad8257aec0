package spec

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// field is a field of one of upstream's structs, under the name that specs use.
type field struct {
	name  string
	index []int
	typ   reflect.Type
}

type structFields struct {
	ordered []field
	byName  map[string]field
}

var fieldCache sync.Map

// fieldsOf lists the fields of a struct, with those of embedded structs in their place.
func fieldsOf(t reflect.Type) *structFields {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(*structFields)
	}
	fields := &structFields{byName: map[string]field{}}
	fields.add(t, nil)
	fieldCache.Store(t, fields)
	return fields
}

func (s *structFields) add(t reflect.Type, prefix []int) {
	for goField := range t.Fields() {
		name, _, _ := strings.Cut(goField.Tag.Get("json"), ",")
		index := slices.Concat(prefix, goField.Index)
		switch {
		case name == "" && goField.Anonymous:
			s.add(goField.Type, index)
		case name != "" && name != "-":
			f := field{name, index, goField.Type}
			s.ordered, s.byName[name] = append(s.ordered, f), f
		}
	}
}

func (s *structFields) names() []string {
	names := make([]string, len(s.ordered))
	for i, f := range s.ordered {
		names[i] = f.name
	}
	return names
}
