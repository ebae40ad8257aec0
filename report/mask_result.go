package report

import (
	"reflect"

	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

// masked gives a deep copy of a result with every string and result.Value masked, and every nil list made empty.
// Ids and named string types, which are fixed words, stay as they are; names in refs yield only to a redactor.
func masked[T any](m *Masker, value T) T {
	copier := resultCopier{masker: m.orPlain(), texts: map[string]string{}, names: map[string]string{}}
	copier.detach(reflect.ValueOf(&value).Elem())
	return value
}

// resultCopier remembers what it made of each string, because results repeat theirs.
type resultCopier struct {
	masker       *Masker
	texts, names map[string]string
}

func remember(known map[string]string, text string, convert func(string) string) string {
	converted, ok := known[text]
	if !ok {
		converted = convert(text)
		known[text] = converted
	}
	return converted
}

// detach masks a shallow copy in place, replacing all that it shares with the original.
func (c resultCopier) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() && v.Len() > 0 {
			v.SetString(remember(c.texts, v.String(), c.masker.Text))
		}
	case reflect.Struct:
		c.detachStruct(v)
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(c.copyOf(v.Elem()).Addr())
		}
	case reflect.Interface:
		// An interface with methods is a service, such as a source's Store, and no data.
		if !v.IsNil() && v.NumMethod() == 0 {
			v.Set(c.copyOf(v.Elem()))
		}
	case reflect.Slice:
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(items, v)
		v.Set(items)
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			c.detach(v.Index(i))
		}
	case reflect.Map:
		entries := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, entry := range v.Seq2() {
			entries.SetMapIndex(key, c.copyOf(entry))
		}
		v.Set(entries)
	}
}

func (c resultCopier) copyOf(original reflect.Value) reflect.Value {
	v := reflect.New(original.Type()).Elem()
	v.Set(original)
	c.detach(v)
	return v
}

func (c resultCopier) detachStruct(v reflect.Value) {
	if v.CanInterface() {
		switch value := v.Addr().Interface().(type) {
		case *snapshot.Ref:
			if c.masker.redactor != nil {
				value.Namespace, value.Name = remember(c.names, value.Namespace, c.masker.redact), remember(c.names, value.Name, c.masker.redact)
			}
			return
		case *snapshot.GroupKind:
			return
		case *snapshot.Value:
			*value = c.masker.field(result.Value{Data: *value})
			return
		case *result.Value:
			value.Data = c.masker.field(*value)
			return
		}
	}
	for i := range v.NumField() {
		field, about := v.Field(i), v.Type().Field(i)
		embedsStruct := about.Anonymous && field.Kind() == reflect.Struct
		if (field.CanSet() || embedsStruct) && about.Name != "ID" && about.Name != "UID" {
			c.detach(field)
		}
	}
}
