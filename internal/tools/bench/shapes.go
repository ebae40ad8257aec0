//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// These inputs have the shapes on which a lookup without an index takes quadratic time.

// live gives a captured object. metadata is empty or ends in a comma.
func live(apiVersion, kind, name, metadata, rest string) string {
	return fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{%s"name":%q,"namespace":"big","uid":"%[2]s-%[4]s","resourceVersion":"1",`+
		`"creationTimestamp":"2026-01-01T00:00:00Z"},%[5]s}`, apiVersion, kind, metadata, name, rest)
}

func ownedBy(kind, name string) string {
	return fmt.Sprintf(`"ownerReferences":[{"apiVersion":"apps/v1","kind":%q,"name":%q,"uid":"%[1]s-%[2]s","controller":true}],`, kind, name)
}

func labelsOf(app string) string { return `{"tier":"web","app":"` + app + `"}` }

const (
	podSpec = `{"containers":[{"name":"main","image":"web:1","ports":[{"name":"http","containerPort":80}],"envFrom":[{"configMapRef":{"name":"shared"}}]}]}`
	running = `"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}],"containerStatuses":[{"name":"main","ready":true,"state":{"running":{}}}]}`
)

func workloadSpec(app string, replicas int) string {
	return fmt.Sprintf(`"spec":{"replicas":%d,"selector":{"matchLabels":%s},"template":{"metadata":{"labels":%[2]s},"spec":%s}}`, replicas, labelsOf(app), podSpec)
}

func serviceSpec(app string) string {
	return `"spec":{"selector":` + labelsOf(app) + `,"ports":[{"port":80,"targetPort":"http"}]}`
}

func sharedConfig() string { return live("v1", "ConfigMap", "shared", "", `"data":{"a":"b"}`) }

// crowdedNamespace has that many Services, each for a Deployment of ten Pods.
func crowdedNamespace(services int) []string {
	objects := []string{sharedConfig()}
	for i := range services {
		app := fmt.Sprint("app-", i)
		spec := workloadSpec(app, 10) + `,"status":{"replicas":10,"readyReplicas":10,"availableReplicas":10,"updatedReplicas":10}`
		objects = append(objects, live("v1", "Service", app, "", serviceSpec(app)),
			live("apps/v1", "Deployment", app, "", spec), live("apps/v1", "ReplicaSet", app+"-1", ownedBy("Deployment", app), spec))
		for pod := range 10 {
			metadata := ownedBy("ReplicaSet", app+"-1") + `"labels":` + labelsOf(app) + ","
			objects = append(objects, live("v1", "Pod", fmt.Sprint(app, "-1-", pod), metadata, `"spec":`+podSpec+","+running))
		}
	}
	return objects
}

// largeApplication is one Argo CD Application with that many resources, each of which was edited by hand.
func largeApplication(resources int) []string {
	var objects, listed []string
	for i := range resources {
		name := fmt.Sprint("settings-", i)
		metadata := `"annotations":{"argocd.argoproj.io/tracking-id":"all:/ConfigMap:big/` + name + `"},"managedFields":[` +
			`{"manager":"argocd-controller","operation":"Apply","time":"2026-01-01T00:00:00Z","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}}},` +
			`{"manager":"kubectl-edit","operation":"Update","time":"2026-01-02T00:00:00Z","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:b":{}}}}],`
		objects = append(objects, live("v1", "ConfigMap", name, metadata, `"data":{"a":"1","b":"2"}`))
		listed = append(listed, `{"version":"v1","kind":"ConfigMap","namespace":"big","name":"`+name+`","status":"Synced"}`)
	}
	return append(objects, live("argoproj.io/v1alpha1", "Application", "all", "",
		`"spec":{"source":{"repoURL":"https://git.example/all.git","path":"."},"destination":{"server":"https://kubernetes.default.svc","namespace":"big"},`+
			`"syncPolicy":{"automated":{"selfHeal":true}}},"status":{"sync":{"status":"Synced"},"resources":[`+strings.Join(listed, ",")+`]}`))
}

// sharedConfigMap has that many Pods, which nothing owns and which all use one ConfigMap.
func sharedConfigMap(pods int) []string {
	objects := []string{sharedConfig()}
	for i := range pods {
		objects = append(objects, live("v1", "Pod", fmt.Sprint("pod-", i), "", `"spec":`+podSpec+","+running))
	}
	return objects
}

// writeManifests fills a folder with that many files: Deployments, and a Service for each.
func writeManifests(dir string, files int) error {
	const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
spec:
  replicas: 2
  selector:
    matchLabels: {app: NAME}
  template:
    metadata:
      labels: {app: NAME}
    spec:
      containers:
        - name: main
          image: registry.example/NAME:1.0
          ports:
            - containerPort: 8080
`
	const service = "apiVersion: v1\nkind: Service\nmetadata:\n  name: NAME\nspec:\n  selector: {app: NAME}\n  ports:\n    - {port: 80, targetPort: 8080}\n"
	for i := range files / 2 {
		name := fmt.Sprint("app-", i)
		if err := os.MkdirAll(filepath.Join(dir, name), 0o755); err != nil {
			return err
		}
		for file, text := range map[string]string{"deployment.yaml": deployment, "service.yaml": service} {
			if err := os.WriteFile(filepath.Join(dir, name, file), []byte(strings.ReplaceAll(text, "NAME", name)), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
