package result

// ConfigValue is one setting of a workload's effective configuration.
type ConfigValue struct {
	Path  string `json:"path"`
	Value Value  `json:"value"`
	// From names the layer that set it.
	From     string          `json:"from"`
	Shadowed []ShadowedValue `json:"shadowed"`
}

// ShadowedValue is what a weaker layer would have set.
type ShadowedValue struct {
	Value Value  `json:"value"`
	From  string `json:"from"`
}
