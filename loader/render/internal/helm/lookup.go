package helm

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"kwhy.dev/kwhy/loader/render/internal/budget"
	"kwhy.dev/kwhy/loader/render/internal/instrument"
)

var errNotFound = apierrors.NewNotFound(schema.GroupResource{}, "")

// noCluster answers "lookup" as "helm template" does, with nothing, and hands rewritten templates their guard.
type noCluster struct {
	// The engine calls only Get and List.
	dynamic.NamespaceableResourceInterface

	guard  *instrument.Guard
	budget *budget.Budget
	kind   string
}

func (c noCluster) GetClientFor(_, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	c.kind = kind
	return c, false, c.budget.Spend(1)
}

func (c noCluster) Get(context.Context, string, metav1.GetOptions, ...string) (*unstructured.Unstructured, error) {
	if c.kind != instrument.GuardKind {
		return nil, errNotFound
	}
	return &unstructured.Unstructured{Object: map[string]any{instrument.GuardKind: c.guard}}, nil
}

func (c noCluster) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return nil, errNotFound
}
