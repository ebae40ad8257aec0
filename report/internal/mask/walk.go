package mask

import (
	"strings"

	"github.com/tidwall/gjson"

	"kwhy.dev/kwhy/loader/snapshot"
)

// place is what the way to a value says about it.
type place struct {
	// name is the field, variable or flag that the value is given to.
	name string
	// secret is set inside the data of a Secret, where everything is hidden.
	secret bool
	// inSecret is set in the rest of a Secret, whose annotations may hold copies of its data.
	inSecret bool
	// atSecret is set at the top of a Secret, where a misspelt field holds its data all the same.
	atSecret bool
	// inValues is set inside Helm values, and inSecretMap in a map there with a name such as "secrets".
	inValues, inSecretMap bool
	// unnamed is set where keys say nothing about values, as among labels.
	unnamed bool
}

// field gives the place of one entry of the map at this place. It looks at the entry's siblings through get.
func (p place) field(key string, get func(key string) string) place {
	child := p
	child.name, child.atSecret = key, false
	switch key {
	case "metadata", "type", "immutable", "apiVersion", "kind":
		p.atSecret = false
	case "stringData", "encryptedData":
		child.secret = true
	case "data", "binaryData":
		child.secret = p.secret || p.inSecret || get("kind") == "Secret"
	case "labels", "matchLabels", "nodeSelector", "selector", "openAPIV3Schema":
		child.unnamed = true
	case "values", "valuesObject", "helmValues", "valuesInline", "valuesContent":
		child.inValues = true
	case "value", "default":
		child.name = p.name
		for _, label := range []string{"name", "key", "path"} {
			if name := strings.TrimPrefix(get(label), "/"); name != "" && !secretName(child.name) {
				child.name = name
				child.secret = p.secret || label == "path" && (strings.HasPrefix(name, "stringData") || p.inSecret && strings.HasPrefix(name, "data"))
			}
		}
	case "patch":
		child.inSecret = p.inSecret || strings.Contains(get("target"), `"Secret"`)
	case "secretKey":
		// An ExternalSecret names a key with it.
		child.unnamed = p.unnamed || get("remoteRef") != ""
	}
	child.secret = child.secret || p.atSecret
	child.inSecretMap = p.inValues && holdsSecrets(p.name) && key != "key" && !describes(key)
	return child
}

func (p place) hides(value string, known *known) bool {
	if p.secret {
		return value != "" && !isRedacted(value)
	}
	return !p.unnamed && (known.isSecret(p.name, value) || p.inSecretMap && !harmless(value) && !known.namesSecret(p.name, value))
}

func isRedacted(value string) bool {
	return value == "***HIDDEN***" || strings.HasPrefix(value, "***TOKEN_") && strings.HasSuffix(value, "***")
}

// walker rewrites JSON text, and leaves all that it does not hide as it was written.
type walker struct {
	known *known
	// hidden, if set, is told each value that is hidden.
	hidden func(value string)
	depth  int
}

// deepest is the nesting beyond which JSON inside a string is hidden unread.
const deepest = 400

func (w walker) hide(value string) string {
	if w.hidden != nil {
		w.hidden(value)
	}
	return Marker
}

func (w walker) value(raw string, at place) string {
	switch w.depth++; {
	case raw == "" || raw == "null":
		return raw
	case w.depth > deepest:
		return snapshot.ValueOf(Marker).JSON()
	case raw[0] == '{':
		return w.fields(raw, at)
	case raw[0] == '[':
		return w.items(raw, at)
	}
	text := snapshot.CompactValue(raw).Str()
	if raw[0] != '"' && !at.hides(text, w.known) {
		return raw
	}
	if masked := w.string(text, at); masked != text {
		return snapshot.ValueOf(masked).JSON()
	}
	return raw
}

func (w walker) fields(raw string, at place) string {
	sibling := func(key string) string { return gjson.Get(raw, key).String() }
	return rewrite(raw, func(key string, value gjson.Result) string {
		if key == "fieldsV1" {
			return value.Raw
		}
		return w.value(value.Raw, at.field(key, sibling))
	})
}

func (w walker) items(raw string, at place) string {
	var previous, shortFlag string
	if at.name == "command" || at.name == "args" {
		shortFlag = shortPasswordFlag(gjson.Get(raw, "0").Str)
	}
	if !strings.Contains(strings.ToLower(at.name), "password") {
		// A list under a name such as "secret" or "credentials" holds names.
		at.name = ""
	}
	return rewrite(raw, func(_ string, item gjson.Result) string {
		here := at.after(previous, item.Str)
		if shortFlag != "" && (previous == shortFlag || len(item.Str) > len(shortFlag) && strings.HasPrefix(item.Str, shortFlag)) {
			here.name = "password"
		}
		previous = item.Str
		return w.value(item.Raw, here)
	})
}

// after gives the place of a list item, which in a command line may be the value of the flag before it.
func (p place) after(previous, item string) place {
	if strings.HasPrefix(previous, "-") && !strings.ContainsAny(previous, "= ") && !strings.HasPrefix(item, "-") {
		p.name = previous
	}
	return p
}

func (w walker) string(text string, at place) string {
	if at.hides(text, w.known) {
		return w.hide(text)
	}
	if trimmed := strings.TrimSpace(text); len(trimmed) > 2 && (trimmed[0] == '{' || trimmed[0] == '[') && gjson.Valid(trimmed) {
		start := strings.Index(text, trimmed[:1])
		return text[:start] + w.value(trimmed, place{inSecret: at.inSecret, inValues: at.inValues}) + text[start+len(trimmed):]
	}
	if decoded, ok := decodedText(text); ok && w.string(decoded, place{}) != decoded {
		return Marker
	}
	spans := findSecrets(text, at, w.known)
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, secret := range spans {
		out.WriteString(text[done:secret.start])
		out.WriteString(w.hide(text[secret.start:secret.end]))
		done = secret.end
	}
	return out.String() + text[done:]
}

// rewrite replaces the children of a JSON map or list. It allocates only if one of them changes.
func rewrite(raw string, replace func(key string, child gjson.Result) string) string {
	var out strings.Builder
	done := 0
	gjson.Result{Type: gjson.JSON, Raw: raw}.ForEach(func(key, child gjson.Result) bool {
		if replacement := replace(key.Str, child); replacement != child.Raw {
			out.WriteString(raw[done:child.Index])
			out.WriteString(replacement)
			done = child.Index + len(child.Raw)
		}
		return true
	})
	if done == 0 {
		return raw
	}
	return out.String() + raw[done:]
}

// leadingValue gives the JSON map or list that a text begins with.
func leadingValue(text string) string {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return text[:i+1]
			}
		}
	}
	return ""
}

// Strings replaces each string in a value, leaving map keys alone.
func Strings(value snapshot.Value, replace func(string) string) snapshot.Value {
	switch {
	case value.IsString():
		if text := replace(value.Str()); text != value.Str() {
			return snapshot.ValueOf(text)
		}
	case value.IsMap() || value.IsList():
		return snapshot.CompactValue(rewrite(value.JSON(), func(_ string, child gjson.Result) string {
			return Strings(snapshot.CompactValue(child.Raw), replace).JSON()
		}))
	}
	return value
}
