package result

// Diff is what a change does.
type Diff struct {
	Schema int `json:"schema"`
	// Base and Head name the two sides.
	Base string `json:"base"`
	Head string `json:"head"`
	// Findings are the new ones, the consequences of the change among them, worst first.
	Findings []Finding `json:"findings"`
	Resolved []Finding `json:"resolved"`
	Changes  []Change  `json:"changes"`
	// Notes says what could not be compared.
	Notes []string `json:"notes"`
}

// ChangeType says what happened to an object or a field.
type ChangeType string

// The types of change.
const (
	Added   ChangeType = "added"
	Removed ChangeType = "removed"
	Changed ChangeType = "changed"
)

// Change is one object that differs.
type Change struct {
	Object   Ref           `json:"object"`
	Change   ChangeType    `json:"change"`
	Fields   []FieldChange `json:"fields"`
	Location Location      `json:"location"`
}

// FieldChange is one field that differs.
type FieldChange struct {
	Path   string     `json:"path"`
	Change ChangeType `json:"change"`
	Before Value      `json:"before"`
	After  Value      `json:"after"`
	// Managers says who wrote the field, where the head is a capture.
	Managers []string `json:"managers,omitempty"`
}
