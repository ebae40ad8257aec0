package rbac

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"kwhy.dev/kwhy/analyze/result"
)

// Widening is a grant that lets a subject do something that it could not do before.
type Widening struct {
	Subject Subject
	// Grant has only the rules that are new, or has RoleUnknown set.
	Grant Grant
}

// Widened compares what each subject may do, whichever binding or group lets it, so that a mere renaming is no change.
func Widened(before, after *Policy) []Widening {
	var widenings []Widening
	for _, subject := range after.Subjects() {
		groups := GroupsOf(subject, nil)
		for _, grant := range after.GrantsOf(subject) {
			held := before.grantsIn(grant.Namespace, subject, groups)
			sameRole := func(old Grant) bool { return old.Role == grant.Role }
			if slices.ContainsFunc(held, func(old Grant) bool {
				return sameRole(old) && (old.RoleUnknown || !grant.RoleUnknown) && slices.EqualFunc(old.Rules, grant.Rules, sameRule)
			}) {
				continue
			}
			grant.Rules = uncovered(held, grant.usableRules())
			if grant.RoleUnknown = grant.RoleUnknown && !slices.ContainsFunc(held, sameRole); grant.RoleUnknown || len(grant.Rules) > 0 {
				widenings = append(widenings, Widening{subject, grant})
			}
		}
	}
	return widenings
}

func uncovered(held []Grant, rules []result.AccessRule) []result.AccessRule {
	var owned []rbacv1.PolicyRule
	for _, grant := range held {
		for _, rule := range grant.usableRules() {
			owned = append(owned, policyRule(rule))
		}
	}
	var fresh []result.AccessRule
	for _, rule := range rules {
		if isVast(rule) {
			fresh = append(fresh, rule)
			continue
		}
		_, parts := validation.Covers(owned, []rbacv1.PolicyRule{policyRule(rule)})
		for _, part := range parts {
			fresh = append(fresh, result.AccessRule{
				Verbs: part.Verbs, APIGroups: part.APIGroups, Resources: part.Resources,
				ResourceNames: part.ResourceNames, NonResourceURLs: part.NonResourceURLs, From: rule.From,
			})
		}
	}
	return fresh
}
