#!/bin/sh
# Writes the references for resources and Helm values.
set -eu
go run ./internal/tools/refgen
