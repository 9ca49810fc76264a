#!/bin/sh
# Generates the game SDK's Go code and its OpenAPI document.
set -eu
buf generate --template proto/agones/dev/sdk/buf.gen.yaml --path proto/agones/dev/sdk
