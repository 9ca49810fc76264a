#!/bin/sh
# Generates the allocator's Go code and its OpenAPI document.
set -eu
buf generate --template proto/allocation/buf.gen.yaml --path proto/allocation
