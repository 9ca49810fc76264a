#!/bin/sh
# Writes the chart's CRDs from the resource types.
set -eu
raw=$(mktemp -d)
trap 'rm -rf "$raw"' EXIT
controller-gen crd:generateEmbeddedObjectMeta=true output:crd:dir="$raw" \
  paths=./pkg/api/agones/... paths=./pkg/api/autoscaling/... paths=./pkg/api/multicluster/...
go run ./internal/tools/crdgen "$raw" deploy/helm/fleetbus/files
