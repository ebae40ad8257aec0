package render

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"kwhy.dev/kwhy/loader/render/internal/budget"
	"kwhy.dev/kwhy/loader/render/internal/files"
	"kwhy.dev/kwhy/loader/render/internal/helm"
	"kwhy.dev/kwhy/loader/render/internal/kustomize"
	"kwhy.dev/kwhy/loader/snapshot"
)

// job is one render to make.
type job struct {
	// key is equal for jobs that give equal results.
	key    string
	source *source
	path   string
	// manager deploys the result, and may read only within repository. Both are zero for a unit by itself.
	manager    snapshot.Ref
	repository string
	// namespace is where objects land that state none.
	namespace string
	// overrides lists the earlier jobs of the same manager, whose objects this one's replace.
	overrides []*job
	run       func(view *files.View, otherDice bool) (output, error)
}

// output is what a tool made.
type output struct {
	render  snapshot.Render
	objects []*snapshot.Object
	random  bool
}

// outcome is a job that has run.
type outcome struct {
	*job
	objects  []*snapshot.Object
	problems []snapshot.Problem
	used     map[string]bool
	err      error
}

func renderChart(view *files.View, release helm.Release) (output, error) {
	result, err := helm.Render(view, release)
	return output{snapshot.Render{Tool: snapshot.Helm, Release: release.Name, Chart: result.Chart}, result.Objects, result.Random}, err
}

func buildKustomization(view *files.View, request kustomize.Request) (output, error) {
	objects, err := kustomize.Build(view, request)
	return output{render: snapshot.Render{Tool: snapshot.Kustomize}, objects: objects}, err
}

// readManifests reads files as they are. A broken one costs only itself.
func readManifests(view *files.View, names []string, skip func(text []byte) bool) (output, error) {
	out := output{render: snapshot.Render{Tool: snapshot.Plain}}
	for _, name := range names {
		text, err := view.ReadFile(name)
		switch {
		case view.Budget.Err() != nil:
			return output{}, view.Unreadable(name, err)
		case err != nil:
			view.Used[name] = true
			view.Warnf(snapshot.Origin{File: view.Display(name)}, "cannot be read: %v", err)
		case skip != nil && skip(text):
		default:
			objects, problems := view.Reader.Read(view.Display(name), text)
			out.objects, view.Problems = append(out.objects, objects...), append(view.Problems, problems...)
		}
	}
	return out, nil
}

func (s *session) newView(src *source) *files.View { return s.viewWithin(s.ctx, src, "") }

func (s *session) viewWithin(ctx context.Context, src *source, repository string) *files.View {
	return &files.View{Space: src.Space, Budget: budget.New(ctx, s.options.limits()), Reader: s.reader, Repository: repository, Used: map[string]bool{}}
}

// runAll runs jobs side by side, and keeps their outcomes.
func (s *session) runAll(jobs []*job) {
	defer silenceLog()()
	outcomes := make([]*outcome, len(jobs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, j := range jobs {
		group.Go(func() error {
			outcomes[i] = s.run(j)
			return nil
		})
	}
	_ = group.Wait() // each outcome holds its own error
	for i, j := range jobs {
		if len(jobs) > 1 && errors.Is(outcomes[i].err, budget.ErrMemory) {
			// The memory may have been a neighbour's.
			runtime.GC()
			outcomes[i] = s.run(j)
		}
		s.done[j.key] = outcomes[i]
	}
}

func (s *session) run(j *job) *outcome {
	view := s.viewWithin(s.ctx, j.source, j.repository)
	out, err := j.run(view, false)
	if err != nil {
		return &outcome{job: j, used: view.Used, err: err}
	}
	render := &out.render
	render.Path, render.Manager = j.source.Display(j.path), j.manager
	if out.random {
		render.Again = s.again(j, slices.Clone(out.objects))
	}
	for _, o := range out.objects {
		o.Role, o.Render, o.Namespace = snapshot.Declared, render, cmp.Or(o.Namespace, j.namespace)
	}
	return &outcome{job: j, objects: out.objects, problems: view.Problems, used: view.Used}
}

// again makes Render.Again, which renders a second time only if it is called.
func (s *session) again(j *job, first []*snapshot.Object) func(*snapshot.Object) snapshot.Value {
	second := sync.OnceValue(func() map[*snapshot.Object]snapshot.Value {
		defer silenceLog()()
		out, err := j.run(s.viewWithin(context.WithoutCancel(s.ctx), j.source, j.repository), true)
		if err != nil || len(out.objects) != len(first) {
			return nil
		}
		twins := make(map[*snapshot.Object]snapshot.Value, len(first))
		for i, o := range first {
			twins[o] = out.objects[i].Get()
		}
		return twins
	})
	return func(o *snapshot.Object) snapshot.Value { return second()[o] }
}

var logSilence struct {
	sync.Mutex
	holders int
	writer  io.Writer
}

// silenceLog mutes the standard logger until the result is called. Helm and kustomize warn through it, quoting
// values that may be secrets.
func silenceLog() (restore func()) {
	logSilence.Lock()
	defer logSilence.Unlock()
	if logSilence.holders++; logSilence.holders == 1 {
		logSilence.writer = log.Writer()
		log.SetOutput(io.Discard)
	}
	return func() {
		logSilence.Lock()
		defer logSilence.Unlock()
		if logSilence.holders--; logSilence.holders == 0 {
			log.SetOutput(logSilence.writer)
		}
	}
}
