sources: ../../kustomize/prod
