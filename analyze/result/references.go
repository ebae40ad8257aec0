package result

// Input is something that an object's desired state is made from.
type Input struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Key       string `json:"key"`
	// Source says how the object refers to it: "env", "envFrom", "volume".
	Source string `json:"source"`
	// State is "present", "missing" or "not-collected".
	State    string `json:"state"`
	Optional bool   `json:"optional,omitempty"`
}

// Link is an edge of the reference graph, seen from one of its ends.
type Link struct {
	Ref    Ref      `json:"ref"`
	Labels []string `json:"labels"`
	// State is "present", "missing" or "not-collected".
	State string `json:"state"`
	// Optional is set when the object that refers can do without the other.
	Optional bool `json:"optional,omitempty"`
}

// Neighbours are the objects one reference away, leaving out owners, children, Namespaces, CRDs and Events.
type Neighbours struct {
	Inputs []Link `json:"inputs"`
	Users  []Link `json:"users"`
}
