package result

// AnalyzerStatus accounts for one Troubleshoot analyzer.
type AnalyzerStatus string

// The statuses of an analyzer.
const (
	AnalyzerPass     AnalyzerStatus = "pass"
	AnalyzerWarn     AnalyzerStatus = "warn"
	AnalyzerFail     AnalyzerStatus = "fail"
	AnalyzerNoMatch  AnalyzerStatus = "no-match"
	AnalyzerNoData   AnalyzerStatus = "no-data"
	AnalyzerExcluded AnalyzerStatus = "excluded"
	AnalyzerError    AnalyzerStatus = "error"
)

// AnalyzerResult is one result of a Troubleshoot analyzer.
type AnalyzerResult struct {
	Title   string         `json:"title"`
	Status  AnalyzerStatus `json:"status"`
	Message string         `json:"message"`
	URI     string         `json:"uri,omitempty"`
	// Type is the analyzer's key in the spec, such as "clusterVersion". Host is set for a host analyzer.
	Type string `json:"type,omitempty"`
	Host bool   `json:"host,omitempty"`
	// Strict is the analyzer's own setting, which marks a failure that must block an installation.
	Strict bool `json:"strict,omitempty"`
	// File is set on a result about one of the files that the analyzer's glob matches.
	File string `json:"file,omitempty"`
	// Origins names every spec that holds the analyzer, as "file:line".
	Origins []string `json:"origins"`
	// Object, Subject and Reconciler are set on a result about one object.
	Object     *Ref       `json:"object,omitempty"`
	Subject    *Ref       `json:"subject,omitempty"`
	Reconciler Reconciler `json:"reconciler,omitempty"`
}

// SpecConflict is a pair of spec entries that could not be merged.
type SpecConflict struct {
	Message string   `json:"message"`
	Origins []string `json:"origins"`
}
