version: v2
plugins:
  - local: protoc-gen-go
    out: .
    opt: module=github.com/fleetbus/fleetbus
  - local: protoc-gen-go-grpc
    out: .
    opt: module=github.com/fleetbus/fleetbus
  - local: protoc-gen-openapiv2
    out: docs/api
    strategy: all
    opt:
      - grpc_api_configuration=proto/agones/dev/sdk/routes.yaml
      - openapi_configuration=proto/agones/dev/sdk/openapi.yaml
      - allow_merge=true
      - merge_file_name=sdk
      - json_names_for_fields=false
      - disable_service_tags=true
