package result

import "kwhy.dev/kwhy/loader/snapshot"

// Tree is an object with what is above and below it.
type Tree struct {
	Schema int `json:"schema"`
	// Above goes from the furthest manager down to the object's own controller.
	Above []TreeNode `json:"above"`
	// OtherOwners own the object without controlling it.
	OtherOwners []TreeNode `json:"other_owners"`
	Object      TreeNode   `json:"object"`
	// Problems are rules that failed on an object, so that edges may be lacking.
	Problems []snapshot.Problem `json:"problems"`
}

// Relation says what a node of a tree is to the node that it hangs from.
type Relation string

// The relations.
const (
	SelfRelation    Relation = "self"
	ManagerRelation Relation = "manager"
	OwnerRelation   Relation = "owner"
	ChildRelation   Relation = "child"
	ManagedRelation Relation = "managed"
	InputRelation   Relation = "input"
	UserRelation    Relation = "user"
)

// TreeNode is one object in a tree.
type TreeNode struct {
	Ref      Ref      `json:"ref"`
	Relation Relation `json:"relation"`
	// Labels say how it is referred to; for a manager they name the reconciler and its mode.
	Labels []string `json:"labels"`
	// State is empty for a manager that is no object, such as a Helm release.
	State  snapshot.Presence `json:"state,omitempty"`
	Health Health            `json:"health,omitempty"`
	Status string            `json:"status,omitempty"`
	// Optional is set when the object that refers can do without the other.
	Optional bool `json:"optional,omitempty"`
	// Repeated is set when what hangs from it is shown elsewhere in the tree.
	Repeated bool `json:"repeated,omitempty"`
	// Cut is set when more hangs from it than the depth allowed.
	Cut   bool       `json:"cut,omitempty"`
	Below []TreeNode `json:"below"`
}
