package result

import (
	"encoding/json"

	"kwhy.dev/kwhy/loader/snapshot"
)

// References is the whole reference graph.
type References struct {
	Schema int `json:"schema"`
	// Refs are sorted by From, To and RefType.
	Refs []Edge `json:"refs"`
	// Problems are built-in rules that failed on a malformed object.
	Problems []snapshot.Problem `json:"problems"`
}

// Edge says that From depends on To, or with Reverse that To depends on From.
type Edge struct {
	// From and To are ids: "[group/]version/Kind/namespace/name".
	From       string      `json:"from"`
	To         string      `json:"to"`
	Labels     []string    `json:"labels"`
	Tags       []string    `json:"tags"`
	Attributes []Attribute `json:"attributes"`
	Reverse    bool        `json:"reverse"`

	RefType      string `json:"refType"`
	EndpointType string `json:"endpointType"`
	Desc         string `json:"desc,omitempty"`
	// State says whether To exists.
	State snapshot.Presence `json:"state"`
}

// Attribute is one pair. In JSON it is a map with one key, since a key may recur.
type Attribute struct{ Key, Value string }

// MarshalJSON writes {"key": "value"}.
func (a Attribute) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]string{a.Key: a.Value})
}
