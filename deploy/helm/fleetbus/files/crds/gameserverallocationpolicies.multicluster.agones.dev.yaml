# Generated from pkg/api by `make generate`. Do not edit.
group: multicluster.agones.dev
names:
  kind: GameServerAllocationPolicy
  listKind: GameServerAllocationPolicyList
  plural: gameserverallocationpolicies
  shortNames:
  - gsap
  singular: gameserverallocationpolicy
scope: Namespaced
versions:
- name: v1
  schema:
    openAPIV3Schema:
      description: GameServerAllocationPolicy offers one cluster to the multi-cluster
        allocations of its namespace.
      properties:
        apiVersion:
          description: |-
            APIVersion defines the versioned schema of this representation of an object.
            Servers should convert recognized schemas to the latest internal value, and
            may reject unrecognized values.
            More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
          type: string
        kind:
          description: |-
            Kind is a string value representing the REST resource this object represents.
            Servers may infer this from the endpoint the client submits requests to.
            Cannot be updated.
            In CamelCase.
            More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
          type: string
        metadata:
          type: object
        spec:
          description: Spec says which cluster, and how strongly it is preferred.
          properties:
            connectionInfo:
              description: ConnectionInfo says how to reach the cluster.
              properties:
                allocationEndpoints:
                  description: |-
                    AllocationEndpoints are the allocator's addresses, as host or host:port (443 by default), tried in order.
                    Without any, the policy means this cluster.
                  items:
                    type: string
                  minItems: 1
                  type: array
                clusterName:
                  description: ClusterName identifies the cluster. A request tries
                    each name once.
                  type: string
                namespace:
                  description: Namespace is the namespace to allocate in.
                  type: string
                secretName:
                  description: SecretName names a Secret in the request's namespace
                    with the client's tls.crt and tls.key, and optionally ca.crt.
                  type: string
                serverCa:
                  description: ServerCA holds PEM certificates that vouch for the
                    remote allocator, in base64.
                  format: byte
                  type: string
              required:
              - namespace
              type: object
            priority:
              description: 'Priority orders the clusters: every cluster of a lower
                number is tried first.'
              format: int32
              minimum: 0
              type: integer
            weight:
              description: Weight is the cluster's share of first tries among those
                of its priority. With 0 it is never tried.
              format: int64
              minimum: 0
              type: integer
          required:
          - priority
          - weight
          type: object
      required:
      - spec
      type: object
  served: true
  storage: true
