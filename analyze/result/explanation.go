package result

import "time"

// Explanation is one object's story.
type Explanation struct {
	Target Target `json:"target"`
	// Verdict is set when a field or a deletion was asked about.
	Verdict  *Verdict `json:"verdict,omitempty"`
	Risk     Risk     `json:"risk"`
	Location Location `json:"location"`

	OwnerChain   []ChainLink   `json:"owner_chain"`
	Subject      Subject       `json:"subject"`
	App          *App          `json:"app"`
	ManagerChain []ManagerLink `json:"manager_chain"`

	WriteManagers     []WriteManager     `json:"write_managers"`
	LikelyReconcilers []LikelyReconciler `json:"likely_reconcilers"`
	// Fields has every field that can be edited, a list that is replaced whole counting as one.
	Fields []FieldFate `json:"fields"`

	Inputs      []Input       `json:"desired_state_inputs"`
	RBACSanity  []AccessCheck `json:"rbac_sanity"`
	RBACSummary []string      `json:"rbac_summary"`
	Config      []ConfigValue `json:"config"`
	// ConfigNotes says what the effective configuration could not take into account.
	ConfigNotes []string `json:"config_notes,omitempty"`
	Actions     []Action `json:"actions"`
}

// Target is the object explained.
type Target struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	UID       string `json:"uid"`
}

// Ref names the target.
func (t Target) Ref() Ref {
	return Ref{Group: t.Group, Kind: t.Kind, Namespace: t.Namespace, Name: t.Name}
}

// Risk says how likely it is that a manual edit of the object is undone.
type Risk struct {
	// ManualEditRevert is "high", "medium", "low" or "unknown".
	ManualEditRevert string `json:"manual_edit_revert"`
	Reason           string `json:"reason"`
	// Outcome is the fate of an edit to a field that the source declares, where no exception applies.
	Outcome Outcome `json:"outcome"`
}

// WriteManager is one entry of managedFields.
type WriteManager struct {
	Manager     string    `json:"manager"`
	Operation   string    `json:"operation"`
	Subresource string    `json:"subresource"`
	Time        time.Time `json:"time,omitzero"`
}

// LikelyReconciler is a controller or tool that looks after the object, or some of its fields.
type LikelyReconciler struct {
	Name Reconciler `json:"name"`
	// Type is "gitops", "package-manager", "cli", "controller", "operator" or "autoscaler".
	Type       string     `json:"type"`
	Confidence Confidence `json:"confidence"`
	Evidence   []string   `json:"evidence"`
	Source     *Ref       `json:"source"`
	Mode       Mode       `json:"mode"`
}

// Action is something to do, with its reason.
type Action struct {
	Do  string `json:"do"`
	Why string `json:"why"`
	// Command is set when Do is a shell command.
	Command bool `json:"command,omitempty"`
	// Undo is the command that ends a pause.
	Undo string `json:"undo,omitempty"`
}
