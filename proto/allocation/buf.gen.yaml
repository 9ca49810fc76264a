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
      - grpc_api_configuration=proto/allocation/routes.yaml
      - openapi_configuration=proto/allocation/openapi.yaml
      - allow_merge=true
      - merge_file_name=allocation
      - disable_service_tags=true
