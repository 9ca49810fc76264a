#!/bin/sh
# Writes the DeepCopy methods of the resource types.
set -eu
controller-gen object \
  paths=./pkg/api/agones/... paths=./pkg/api/allocation/... \
  paths=./pkg/api/autoscaling/... paths=./pkg/api/multicluster/...
