package result

// AccessCheck is one question about what a workload's service account may do.
type AccessCheck struct {
	ServiceAccount string `json:"serviceAccount"`
	Check          string `json:"check"`
	// Result is "yes", "no" or "unknown".
	Result string `json:"result"`
}
