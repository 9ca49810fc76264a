# The OpenAPI 2 document of the allocation API. describe.go adds the kind's schema, and derives OpenAPI 3.
swagger: "2.0"
info: {title: fleetbus allocation, version: v1}
paths:
  /apis/allocation.agones.dev/v1/namespaces/{namespace}/gameserverallocations:
    post:
      operationId: createNamespacedGameServerAllocation
      description: Allocates a game server.
      x-kubernetes-action: post
      x-kubernetes-group-version-kind: &kind {group: allocation.agones.dev, version: v1, kind: GameServerAllocation}
      consumes: [application/json]
      produces: [application/json]
      parameters:
        - {name: namespace, in: path, required: true, type: string}
        - name: body
          in: body
          required: true
          schema: &allocation {$ref: "#/definitions/dev.agones.allocation.v1.GameServerAllocation"}
      responses:
        "201": {description: Created, schema: *allocation}
    # kubectl leaves validation to the server only if PATCH has the parameter fieldValidation.
    # Otherwise it validates by itself, and for that needs the right to list CRDs, which a matchmaker may lack.
    patch:
      operationId: patchNamespacedGameServerAllocation
      x-kubernetes-action: patch
      x-kubernetes-group-version-kind: *kind
      parameters:
        - {name: fieldValidation, in: query, type: string}
      responses:
        "405": {description: An allocation is never stored.}
