#!/bin/sh
# Writes the AsyncAPI document of the bus and the OpenAPI document of the ping service, from the Go types.
set -eu
go run ./internal/tools/apigen docs/api
