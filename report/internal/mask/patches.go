package mask

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

const longestPatch = 64 << 10

// labelledValues hides each "value" in a YAML text that a neighbour shows to be secret: the path of a JSON patch, or
// a name. That neighbour may come after it, so the text has to be parsed.
func (s *scan) labelledValues(at place) {
	if len(s.text) > longestPatch || !strings.Contains(s.text, "value:") ||
		!at.inSecret && !strings.Contains(s.text, "/stringData") && !mayBeSecret(s.text) {
		return
	}
	for decoder := yaml.NewDecoder(strings.NewReader(s.text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return
		}
		s.labelledIn(&document, place{inSecret: at.inSecret})
	}
}

func (s *scan) labelledIn(node *yaml.Node, at place) {
	if node.Kind == yaml.ScalarNode && at.secret {
		s.hideWords(node.Value)
	}
	if node.Kind != yaml.MappingNode {
		for _, child := range node.Content {
			s.labelledIn(child, at)
		}
		return
	}
	sibling := func(key string) string {
		for i := 0; i+1 < len(node.Content); i += 2 {
			if node.Content[i].Value == key {
				return node.Content[i+1].Value
			}
		}
		return ""
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		here, child := at, node.Content[i+1]
		if node.Content[i].Value == "value" {
			here = at.field("value", sibling)
			here.secret, here.name = here.secret || child.Kind == yaml.ScalarNode && here.hides(child.Value, s.known), ""
		}
		s.labelledIn(child, here)
	}
}

// hideWords hides each line of a value wherever it stands by itself.
func (s *scan) hideWords(value string) {
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		for end := range s.after(line) {
			if standsAlone(s.text, end-len(line), end) {
				s.hide(end-len(line), end)
			}
		}
	}
}
