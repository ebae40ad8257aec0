package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/internal/plaintext"
	"kwhy.dev/kwhy/loader/snapshot"
)

const rbacFix = "Check that each new permission is needed, and narrow it by namespace, verb or resourceNames where it can be."

// grant is one subject of one binding.
type grant struct {
	holder string
	// namespace is where it applies; empty means everywhere.
	namespace string
	role      snapshot.Ref
	binding   *snapshot.Object
}

func grantsOf(binding *snapshot.Object) []grant {
	if binding == nil || binding.Group != rbacv1.GroupName || !strings.HasSuffix(binding.Kind, "Binding") {
		return nil
	}
	role := snapshot.Ref{Group: rbacv1.GroupName, Kind: binding.Get("roleRef", "kind").Str(), Name: binding.Get("roleRef", "name").Str()}
	if role.Kind == "Role" {
		role.Namespace = binding.Namespace
	}
	var grants []grant
	for subject := range binding.Get("subjects").Items() {
		holder := snapshot.Ref{Kind: subject.Get("kind").Str(), Name: subject.Get("name").Str()}
		if holder.Kind == rbacv1.ServiceAccountKind {
			holder.Namespace = cmp.Or(subject.Get("namespace").Str(), binding.Namespace)
		}
		grants = append(grants, grant{holder.String(), binding.Namespace, role, binding})
	}
	return grants
}

// grants gives all of a side's grants by holder, and their holders by role.
func (s Side) grants() (byHolder map[string][]grant, holders map[snapshot.Ref][]string) {
	byHolder, holders = map[string][]grant{}, map[snapshot.Ref][]string{}
	for _, kind := range []string{"ClusterRoleBinding", "RoleBinding"} {
		for _, shown := range s.Snapshot.OfKind(snapshot.GroupKind{Group: rbacv1.GroupName, Kind: kind}) {
			for _, binding := range shown.Copies() {
				for _, g := range grantsOf(binding) {
					byHolder[g.holder], holders[g.role] = append(byHolder[g.holder], g), append(holders[g.role], g.holder)
				}
			}
		}
	}
	return byHolder, holders
}

// roleOf gives the copy of a grant's role that is deployed with its binding, or nil.
func (s Side) roleOf(g grant) *snapshot.Object {
	shown := s.Snapshot.Get(g.role)
	if shown == nil {
		return nil
	}
	for _, role := range shown.Copies() {
		if role.Render == g.binding.Render {
			return role
		}
	}
	return shown
}

func rulesOf(role *snapshot.Object) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	if role != nil {
		_ = json.Unmarshal([]byte(role.Get("rules").JSON()), &rules) // what is malformed grants nothing
	}
	return rules
}

// widenedAccess finds the roles that allow more than they did, and the bindings that give someone more than they had.
func (c *comparison) widenedAccess() []result.Finding {
	changed := slices.DeleteFunc(slices.Clone(c.pairs), func(p *pair) bool { return p.head == nil || p.head.Group != rbacv1.GroupName || !p.differs() })
	if len(changed) == 0 {
		return nil
	}
	had, _ := c.base.grants()
	_, holders := c.head.grants()
	var findings []result.Finding
	for _, p := range changed {
		f := c.head.finding("rbac-widened", result.Warning, p.head, "")
		if strings.HasSuffix(p.head.Kind, "Binding") {
			c.describeBinding(&f, p, had)
		} else {
			describeRole(&f, p, slices.Compact(slices.Sorted(slices.Values(holders[p.head.Ref]))))
		}
		if f.Fix = rbacFix; f.Message != "" {
			findings = append(findings, f)
		}
	}
	return findings
}

// describeRole leaves the message empty unless the role widens. A new role matters only once it is bound or aggregated.
func describeRole(f *result.Finding, p *pair, holders []string) {
	var joins []string
	for label, value := range p.head.Get("metadata", "labels").Fields() {
		if _, into, ok := strings.Cut(label, "/aggregate-to-"); ok && value.True() && (p.base == nil || p.base.Label(label) != value.Str()) {
			joins = append(joins, into)
		}
	}
	_, gained := validation.Covers(rulesOf(p.base), rulesOf(p.head))
	switch aggregates := slices.ContainsFunc(p.changes, func(c fieldChange) bool { return c.path.Under("aggregationRule") && c.after.Exists() }); {
	case len(joins) > 0 && len(rulesOf(p.head)) > 0:
		f.Message = "Everyone who holds the ClusterRole " + plaintext.List(joins, mostNamed) + " gains its permissions, by aggregation."
		f.Evidence = append(f.Evidence, describeRules(rulesOf(p.head))...)
	case p.base == nil:
	case len(gained) > 0:
		f.Message = "The role allows more than it did."
		if len(holders) > 0 {
			f.Message += " It is bound to " + plaintext.List(holders, mostNamed) + "."
		}
		f.Evidence = append(f.Evidence, describeRules(gained)...)
	case aggregates:
		f.Message = "The role takes in the permissions of other roles by a new selector."
	}
}

// describeBinding leaves the message empty unless a subject gains something that no grant of the base gave it.
func (c *comparison) describeBinding(f *result.Finding, p *pair, had map[string][]grant) {
	var gainers []string
	var gained []rbacv1.PolicyRule
	for _, g := range grantsOf(p.head) {
		var owned []rbacv1.PolicyRule
		heldAlready := false
		for _, old := range had[g.holder] {
			// Another overlay's copy of this binding is for another cluster.
			if otherCopy := old.binding.Ref == p.head.Ref && old.binding != p.base; !otherCopy && (old.namespace == "" || old.namespace == g.namespace) {
				heldAlready, owned = heldAlready || old.role == g.role, append(owned, rulesOf(c.base.roleOf(old))...)
			}
		}
		role := cmp.Or(c.head.roleOf(g), c.base.roleOf(g))
		covered, lacking := validation.Covers(owned, rulesOf(role))
		if heldAlready || covered && role != nil && !role.Get("aggregationRule").Exists() {
			continue
		}
		gainers, gained = append(gainers, g.holder), append(gained, lacking...)
		where := "in the whole cluster"
		if g.namespace != "" {
			where = "in namespace " + g.namespace
		}
		f.Message = fmt.Sprintf("It grants %s to %s, %s.", g.role, plaintext.List(gainers, mostNamed), where)
	}
	f.Evidence = append(f.Evidence, describeRules(gained)...)
}

// describeRules gives one line for each set of verbs, such as "allows get, list on pods, secrets".
func describeRules(rules []rbacv1.PolicyRule) []string {
	verbs := map[string][]string{}
	var targets []string
	for _, rule := range rules {
		for _, single := range validation.BreakdownRule(rule) {
			target := strings.Join(single.NonResourceURLs, "")
			if len(single.Resources) > 0 {
				target = snapshot.GroupKind{Group: single.APIGroups[0], Kind: single.Resources[0]}.String()
			}
			if len(single.ResourceNames) > 0 {
				target += " named " + single.ResourceNames[0]
			}
			if verbs[target] == nil {
				targets = append(targets, target)
			}
			if !slices.Contains(verbs[target], single.Verbs[0]) {
				verbs[target] = append(verbs[target], single.Verbs[0])
			}
		}
	}
	var lines []string
	positions := map[string]int{}
	for _, target := range targets {
		set := strings.Join(verbs[target], ", ")
		if at, seen := positions[set]; seen {
			lines[at] += ", " + target
		} else {
			positions[set], lines = len(lines), append(lines, "allows "+set+" on "+target)
		}
	}
	return lines
}
