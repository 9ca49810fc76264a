#!/bin/sh
# Writes deploy/install.yaml from the chart.
set -eu
# kubectl would run the pre-delete hook and the test at once, so both are left out.
chart=$(scripts/helm template fleetbus deploy/helm/fleetbus --namespace agones-system --kube-version 1.30.0 \
  --skip-tests --set agones.crds.cleanupOnDelete=false)
{
  cat <<END
# Generated from deploy/helm/fleetbus by \`make generate\`. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: agones-system
END
  printf '%s\n' "$chart" | grep -v '^ *$'
} >deploy/install.yaml
