package result

// ConfigValue is one setting of a workload's effective configuration.
type ConfigValue struct {
	// Product names the description of layers that the setting belongs to, such as "kagenti".
	Product string `json:"product"`
	Path    string `json:"path"`
	Value   Value  `json:"value"`
	// From names the layer that set it: the object, or where there is none, the layer's own name.
	From string `json:"from"`
	// Source is the object to change. It is nil for a default that is compiled into the product.
	Source *Ref `json:"source"`
	// Shadowed has the strongest layer first.
	Shadowed []ShadowedValue `json:"shadowed"`
}

// ShadowedValue is what a weaker layer would have set.
type ShadowedValue struct {
	Value Value  `json:"value"`
	From  string `json:"from"`
}
