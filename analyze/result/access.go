package result

// Answer says whether something is allowed.
type Answer string

// The answers.
const (
	Yes        Answer = "yes"
	No         Answer = "no"
	CannotTell Answer = "unknown"
)

// AccessCheck is one question about what a workload's service account may do.
type AccessCheck struct {
	ServiceAccount string `json:"serviceAccount"`
	Check          string `json:"check"`
	// Result is "yes", "no" or "unknown".
	Result string `json:"result"`
}

// AccessRequest is a request to the API server: for a resource, or for a URL that is none.
type AccessRequest struct {
	User   string   `json:"user"`
	Groups []string `json:"groups"`
	Verb   string   `json:"verb"`
	// Group is the resource's API group.
	Group       string `json:"group,omitempty"`
	Resource    string `json:"resource,omitempty"`
	Subresource string `json:"subresource,omitempty"`
	Name        string `json:"name,omitempty"`
	// Namespace is empty for all namespaces, and for what lives in none.
	Namespace string `json:"namespace,omitempty"`
	URL       string `json:"url,omitempty"`
}

// Permission says whether RBAC allows a request, and why.
type Permission struct {
	Answer  Answer        `json:"answer"`
	Reason  string        `json:"reason"`
	Request AccessRequest `json:"request"`
	// Grants has every binding that allows it, as revoking the permission takes all of them.
	Grants []AccessGrant `json:"grants"`
	Notes  []string      `json:"notes"`
}

// AccessGrant is one binding that allows a request.
type AccessGrant struct {
	Binding Ref `json:"binding"`
	Role    Ref `json:"role"`
	// Subject is the user, group or service account that the binding names.
	Subject  string     `json:"subject"`
	Rule     AccessRule `json:"rule"`
	Location Location   `json:"location"`
	// BuiltIn is set when the binding or rule is not in the snapshot, but is one that every cluster has.
	BuiltIn bool `json:"built_in,omitempty"`
	// Undeployed is set when it depends on a manifest that the captured cluster does not hold.
	Undeployed bool `json:"undeployed,omitempty"`
}

// AccessRule is one rule of a role.
type AccessRule struct {
	Verbs           []string `json:"verbs"`
	APIGroups       []string `json:"apiGroups,omitempty"`
	Resources       []string `json:"resources,omitempty"`
	ResourceNames   []string `json:"resourceNames,omitempty"`
	NonResourceURLs []string `json:"nonResourceURLs,omitempty"`
	// From is the role in which the rule is written, which for an aggregated role is one of its parts.
	From Ref `json:"from"`
}

// PermissionList is all that a user may do in a namespace, or with none, in the whole cluster.
type PermissionList struct {
	User      string      `json:"user"`
	Groups    []string    `json:"groups"`
	Namespace string      `json:"namespace,omitempty"`
	Allowed   []Allowance `json:"allowed"`
	// Complete is false when the user may have more permissions than the snapshot shows. Notes says why.
	Complete bool     `json:"complete"`
	Notes    []string `json:"notes"`
}

// Allowance is what one binding allows on one resource or URL.
type Allowance struct {
	// Resource is "resource.group/subresource", or a URL.
	Resource string   `json:"resource"`
	Names    []string `json:"names"`
	Verbs    []string `json:"verbs"`
	Binding  Ref      `json:"binding"`
	Role     Ref      `json:"role"`
}
