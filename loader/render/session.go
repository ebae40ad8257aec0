package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"kwhy.dev/kwhy/loader"
	"kwhy.dev/kwhy/loader/render/internal/files"
	"kwhy.dev/kwhy/loader/render/internal/helm"
	"kwhy.dev/kwhy/loader/snapshot"
)

// These stop managers that make new managers without end. Real ones nest a few deep.
const (
	maxRounds = 40
	maxJobs   = 20_000
)

// session is one call of Render.
type session struct {
	ctx      context.Context
	options  Options
	values   helm.Values
	reader   loader.Reader
	captured []*snapshot.Object
	sources  []*source
	done     map[string]*outcome
	cluster  *cluster
	// searched keeps the repositories that generators have read, so that the Applications which they made cannot
	// talk them out of it.
	searched map[repository]root
}

// note is a problem that belongs to no render.
type note struct {
	source  *source
	problem snapshot.Problem
}

// settle finds what to render. Rendering reveals managers, and a manager's render replaces the files, charts and
// kustomizations that it is made from, with any managers in those; so it goes in rounds until nothing changes.
func (s *session) settle() (outcomes []*outcome, notes []note) {
	for round := 0; s.ctx.Err() == nil; round++ {
		plan := s.plan(outcomes)
		managed, fresh := plan.jobs, s.notDone(plan.jobs)
		if len(fresh) > 0 && (round >= maxRounds || len(s.done)+len(fresh) > maxJobs) {
			at := snapshot.Origin{File: fresh[0].source.Display(fresh[0].path)}
			plan.notef(fresh[0].source, at, "%s was not rendered, because the managers here seem to make new ones without end", fresh[0].manager)
			return outcomes, plan.notes
		}
		s.runAll(fresh)
		next := s.outcomesOf(managed)
		// Units wait for the managers to settle, since most will be claimed by one.
		alone := s.unclaimed(next)
		if len(fresh) == 0 {
			s.runAll(s.notDone(alone))
		}
		next = append(next, s.outcomesOf(alone)...)
		if len(fresh) == 0 && (slices.Equal(next, outcomes) || round >= maxRounds) {
			return next, plan.notes
		}
		outcomes = next
	}
	return nil, nil
}

func (s *session) notDone(jobs []*job) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return s.done[j.key] != nil })
}

func (s *session) outcomesOf(jobs []*job) []*outcome {
	var outcomes []*outcome
	for _, j := range jobs {
		if done := s.done[j.key]; done != nil {
			outcomes = append(outcomes, done)
		}
	}
	return outcomes
}

// unclaimed gives the jobs of the units that no manager renders.
func (s *session) unclaimed(managed []*outcome) []*job {
	var jobs []*job
	for _, src := range s.sources {
		if holder, name := s.packageOf(src); holder != nil && (holder.isPart(name) || usedIn(holder, managed)[name]) {
			continue
		}
		used, attempted := usedIn(src, managed), map[string]bool{}
		for _, done := range managed {
			attempted[done.path] = attempted[done.path] || done.err != nil && done.source == src
		}
		for _, u := range src.units {
			j := u.job(s, src)
			// A unit whose manager failed is not tried with other settings. But if it was rendered already, that
			// is how the manager was found.
			earlier := s.done[j.key]
			if !used[u.marker] && (!attempted[u.path] || earlier != nil && declaresManagers(earlier)) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func declaresManagers(done *outcome) bool { return slices.ContainsFunc(done.objects, isGitOps) }

// usedIn gives the files that successful renders were made from. Two sources on disk may share them.
func usedIn(src *source, outcomes []*outcome) map[string]bool {
	used := map[string]bool{}
	for _, done := range outcomes {
		if done.err == nil && (done.source == src || !done.source.IsArchive() && !src.IsArchive()) {
			maps.Copy(used, done.used)
		}
	}
	return used
}

func (s *session) assemble(outcomes []*outcome, notes []note) ([]loader.Rendered, error) {
	all := make([]loader.Rendered, len(s.sources))
	replaced := s.replaced(outcomes)
	var chartAlone bool
	var managedChart *outcome
	for _, done := range outcomes {
		into := &all[done.source.index]
		if done.err != nil {
			if src := done.source; done.path == src.top && src.parts[src.Root] && !src.tree.Nested {
				return nil, done.failure()
			}
			into.Problems = append(into.Problems, problemOf(done.failure()))
		}
		for _, o := range done.objects {
			if !replaced[o] {
				into.Objects = append(into.Objects, o)
			}
		}
		into.Problems = append(into.Problems, done.problems...)
		if done.manager.Name == "" {
			chartAlone = chartAlone || done.namespace != ""
		} else if len(done.objects) > 0 && done.objects[0].Render.Tool == snapshot.Helm {
			managedChart = done
		}
	}
	if s.options.hasValues() && !chartAlone && managedChart != nil {
		notes = append(notes, note{managedChart.source, snapshot.Problem{
			File:    managedChart.source.Display(managedChart.path),
			Message: fmt.Sprintf("the given values were not used, because %s sets this chart's", managedChart.manager),
		}})
	}
	for _, n := range notes {
		all[n.source.index].Problems = append(all[n.source.index].Problems, n.problem)
	}
	for i, src := range s.sources {
		used := usedIn(src, outcomes)
		all[i].Problems, all[i].Consumed = distinct(all[i].Problems), map[string]bool{}
		for _, relative := range src.tree.Files {
			if name := path.Join(src.Root, relative); used[name] || src.isPart(name) {
				all[i].Consumed[relative] = true
			}
		}
	}
	return all, nil
}

// replaced gives the objects that a later source of the same Application declares again.
func (s *session) replaced(outcomes []*outcome) map[*snapshot.Object]bool {
	replaced := map[*snapshot.Object]bool{}
	for _, later := range outcomes {
		if len(later.overrides) == 0 {
			continue
		}
		refs := map[snapshot.Ref]bool{}
		for _, o := range later.objects {
			refs[o.Ref] = true
		}
		for _, earlier := range s.outcomesOf(later.overrides) {
			for _, o := range earlier.objects {
				replaced[o] = replaced[o] || refs[o.Ref]
			}
		}
	}
	return replaced
}

// failure says for whom the render failed, since another manager's settings may well work.
func (done *outcome) failure() *files.Error {
	failure, located := errors.AsType[*files.Error](done.err)
	if !located {
		failure = &files.Error{At: snapshot.Origin{File: done.source.Display(done.path)}, Err: done.err}
	}
	if done.manager.Name == "" {
		return failure
	}
	return &files.Error{At: failure.At, Err: fmt.Errorf("rendering for %s: %w", done.manager, failure.Err)}
}

func problemOf(failure *files.Error) snapshot.Problem {
	return snapshot.Problem{File: failure.At.File, Line: failure.At.Line, Message: failure.Err.Error()}
}

// distinct drops the repeats that come of several renders sharing a file.
func distinct(problems []snapshot.Problem) []snapshot.Problem {
	seen := map[snapshot.Problem]bool{}
	return slices.DeleteFunc(problems, func(problem snapshot.Problem) bool {
		repeat := seen[problem]
		seen[problem] = true
		return repeat
	})
}
