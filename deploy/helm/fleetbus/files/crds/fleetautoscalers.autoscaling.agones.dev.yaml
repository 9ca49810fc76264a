# Generated from pkg/api by `make generate`. Do not edit.
group: autoscaling.agones.dev
names:
  kind: FleetAutoscaler
  listKind: FleetAutoscalerList
  plural: fleetautoscalers
  shortNames:
  - fas
  singular: fleetautoscaler
scope: Namespaced
versions:
- name: v1
  schema:
    openAPIV3Schema:
      description: FleetAutoscaler sets the size of one Fleet by a policy.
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
          description: Spec names the Fleet and the policy.
          properties:
            fleetName:
              description: FleetName names a Fleet in the same namespace. It need
                not exist yet.
              maxLength: 63
              minLength: 1
              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
              type: string
            idleSeconds:
              description: IdleSeconds is how long the Fleet may go without a match
                or demand before it shrinks to zero. 0 means never.
              format: int32
              minimum: 0
              type: integer
            policy:
              description: Policy decides the Fleet's size.
              properties:
                buffer:
                  description: Buffer keeps a number of servers free.
                  nullable: true
                  properties:
                    bufferSize:
                      anyOf:
                      - type: integer
                      - type: string
                      description: 'BufferSize is how many servers to keep free: a
                        number, or a share of the resulting Fleet from "1%" to "99%".'
                      x-kubernetes-int-or-string: true
                    maxReplicas:
                      description: MaxReplicas is the largest size.
                      format: int32
                      minimum: 1
                      type: integer
                    minReplicas:
                      description: 'MinReplicas is the smallest size: 0 or at least
                        bufferSize, and at least 1 with a percentage.'
                      format: int32
                      minimum: 0
                      type: integer
                  required:
                  - bufferSize
                  - maxReplicas
                  type: object
                chain:
                  description: Chain tries policies in order. The first that applies
                    and does not fail decides.
                  items:
                    description: 'ChainEntry is one policy of a chain: any type but
                      Chain.'
                    properties:
                      buffer:
                        description: Buffer keeps a number of servers free.
                        nullable: true
                        properties:
                          bufferSize:
                            anyOf:
                            - type: integer
                            - type: string
                            description: 'BufferSize is how many servers to keep free:
                              a number, or a share of the resulting Fleet from "1%"
                              to "99%".'
                            x-kubernetes-int-or-string: true
                          maxReplicas:
                            description: MaxReplicas is the largest size.
                            format: int32
                            minimum: 1
                            type: integer
                          minReplicas:
                            description: 'MinReplicas is the smallest size: 0 or at
                              least bufferSize, and at least 1 with a percentage.'
                            format: int32
                            minimum: 0
                            type: integer
                        required:
                        - bufferSize
                        - maxReplicas
                        type: object
                      counter:
                        description: Counter keeps free capacity in a counter.
                        nullable: true
                        properties:
                          bufferSize:
                            anyOf:
                            - type: integer
                            - type: string
                            description: 'BufferSize is how much capacity to keep
                              free, in slots: a number, or a share from "1%" to "99%".'
                            x-kubernetes-int-or-string: true
                          key:
                            description: Key names a counter in the Fleet's template.
                            type: string
                          maxCapacity:
                            description: MaxCapacity is the largest total capacity.
                            format: int64
                            minimum: 1
                            type: integer
                          minCapacity:
                            description: 'MinCapacity is the smallest total capacity:
                              0 or at least bufferSize, and at least 1 with a percentage.'
                            format: int64
                            minimum: 0
                            type: integer
                        required:
                        - bufferSize
                        - key
                        - maxCapacity
                        type: object
                      id:
                        description: ID names the entry in the status. It must be
                          unique in the chain.
                        type: string
                      list:
                        description: List keeps free capacity in a list.
                        nullable: true
                        properties:
                          bufferSize:
                            anyOf:
                            - type: integer
                            - type: string
                            description: 'BufferSize is how much capacity to keep
                              free, in slots: a number, or a share from "1%" to "99%".'
                            x-kubernetes-int-or-string: true
                          key:
                            description: Key names a list in the Fleet's template.
                            type: string
                          maxCapacity:
                            description: MaxCapacity is the largest total capacity.
                            format: int64
                            minimum: 1
                            type: integer
                          minCapacity:
                            description: 'MinCapacity is the smallest total capacity:
                              0 or at least bufferSize, and at least 1 with a percentage.'
                            format: int64
                            minimum: 0
                            type: integer
                        required:
                        - bufferSize
                        - key
                        - maxCapacity
                        type: object
                      schedule:
                        description: Schedule applies a policy at set times.
                        nullable: true
                        properties:
                          activePeriod:
                            description: ActivePeriod picks recurring periods within
                              those dates.
                            properties:
                              duration:
                                description: Duration is the length of each period,
                                  such as 90m or 2h. Without it a period never ends.
                                type: string
                              startCron:
                                description: 'StartCron says when each period starts:
                                  five cron fields, or a word such as @daily. Without
                                  it the schedule is always active.'
                                type: string
                              timezone:
                                description: Timezone is the IANA name of the zone
                                  that startCron is read in. The default is UTC.
                                type: string
                            type: object
                          between:
                            description: Between bounds the dates on which the schedule
                              applies.
                            properties:
                              end:
                                description: End is the last moment, in RFC 3339,
                                  and must be in the future. Without it there is no
                                  upper bound.
                                format: date-time
                                nullable: true
                                type: string
                              start:
                                description: Start is the first moment, in RFC 3339.
                                  Without it there is no lower bound.
                                format: date-time
                                nullable: true
                                type: string
                            type: object
                          policy:
                            description: Policy decides the size while the schedule
                              is active.
                            properties:
                              buffer:
                                description: Buffer keeps a number of servers free.
                                nullable: true
                                properties:
                                  bufferSize:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: 'BufferSize is how many servers to
                                      keep free: a number, or a share of the resulting
                                      Fleet from "1%" to "99%".'
                                    x-kubernetes-int-or-string: true
                                  maxReplicas:
                                    description: MaxReplicas is the largest size.
                                    format: int32
                                    minimum: 1
                                    type: integer
                                  minReplicas:
                                    description: 'MinReplicas is the smallest size:
                                      0 or at least bufferSize, and at least 1 with
                                      a percentage.'
                                    format: int32
                                    minimum: 0
                                    type: integer
                                required:
                                - bufferSize
                                - maxReplicas
                                type: object
                              counter:
                                description: Counter keeps free capacity in a counter.
                                nullable: true
                                properties:
                                  bufferSize:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: 'BufferSize is how much capacity
                                      to keep free, in slots: a number, or a share
                                      from "1%" to "99%".'
                                    x-kubernetes-int-or-string: true
                                  key:
                                    description: Key names a counter in the Fleet's
                                      template.
                                    type: string
                                  maxCapacity:
                                    description: MaxCapacity is the largest total
                                      capacity.
                                    format: int64
                                    minimum: 1
                                    type: integer
                                  minCapacity:
                                    description: 'MinCapacity is the smallest total
                                      capacity: 0 or at least bufferSize, and at least
                                      1 with a percentage.'
                                    format: int64
                                    minimum: 0
                                    type: integer
                                required:
                                - bufferSize
                                - key
                                - maxCapacity
                                type: object
                              list:
                                description: List keeps free capacity in a list.
                                nullable: true
                                properties:
                                  bufferSize:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: 'BufferSize is how much capacity
                                      to keep free, in slots: a number, or a share
                                      from "1%" to "99%".'
                                    x-kubernetes-int-or-string: true
                                  key:
                                    description: Key names a list in the Fleet's template.
                                    type: string
                                  maxCapacity:
                                    description: MaxCapacity is the largest total
                                      capacity.
                                    format: int64
                                    minimum: 1
                                    type: integer
                                  minCapacity:
                                    description: 'MinCapacity is the smallest total
                                      capacity: 0 or at least bufferSize, and at least
                                      1 with a percentage.'
                                    format: int64
                                    minimum: 0
                                    type: integer
                                required:
                                - bufferSize
                                - key
                                - maxCapacity
                                type: object
                              type:
                                description: Type is Buffer, Webhook, Counter, List
                                  or Wasm.
                                enum:
                                - Buffer
                                - Webhook
                                - Counter
                                - List
                                - Wasm
                                type: string
                              wasm:
                                description: Wasm asks a WebAssembly module for the
                                  size.
                                nullable: true
                                properties:
                                  config:
                                    additionalProperties:
                                      type: string
                                    description: Config is handed to the module as
                                      its plug-in configuration.
                                    type: object
                                  from:
                                    description: From says where to fetch the module.
                                    properties:
                                      url:
                                        description: URL locates the module, which
                                          is fetched by GET.
                                        properties:
                                          caBundle:
                                            description: CABundle holds the PEM certificates
                                              to trust in place of the system's, in
                                              base64.
                                            format: byte
                                            type: string
                                          service:
                                            description: Service is a Kubernetes Service.
                                              It is called by HTTPS if caBundle is
                                              set, and otherwise by HTTP.
                                            properties:
                                              name:
                                                description: Name is the Service's
                                                  name.
                                                type: string
                                              namespace:
                                                description: Namespace is the Service's
                                                  namespace. An empty one means "default".
                                                type: string
                                              path:
                                                description: Path is the URL's path.
                                                type: string
                                              port:
                                                description: Port is the Service's
                                                  port. The default is 8000.
                                                format: int32
                                                maximum: 65535
                                                minimum: 1
                                                type: integer
                                            required:
                                            - name
                                            type: object
                                          url:
                                            description: URL is the full http or https
                                              address.
                                            type: string
                                        type: object
                                    required:
                                    - url
                                    type: object
                                  function:
                                    default: scale
                                    description: Function names the exported function
                                      to call. The default is "scale".
                                    type: string
                                  hash:
                                    description: Hash is the module's SHA-256, as
                                      64 hexadecimal digits. A module that differs
                                      is refused.
                                    pattern: ^([a-fA-F0-9]{64})?$
                                    type: string
                                required:
                                - from
                                type: object
                              webhook:
                                description: Webhook asks an HTTP endpoint for the
                                  size.
                                nullable: true
                                properties:
                                  caBundle:
                                    description: CABundle holds the PEM certificates
                                      to trust in place of the system's, in base64.
                                    format: byte
                                    type: string
                                  service:
                                    description: Service is a Kubernetes Service.
                                      It is called by HTTPS if caBundle is set, and
                                      otherwise by HTTP.
                                    properties:
                                      name:
                                        description: Name is the Service's name.
                                        type: string
                                      namespace:
                                        description: Namespace is the Service's namespace.
                                          An empty one means "default".
                                        type: string
                                      path:
                                        description: Path is the URL's path.
                                        type: string
                                      port:
                                        description: Port is the Service's port. The
                                          default is 8000.
                                        format: int32
                                        maximum: 65535
                                        minimum: 1
                                        type: integer
                                    required:
                                    - name
                                    type: object
                                  url:
                                    description: URL is the full http or https address.
                                    type: string
                                type: object
                            required:
                            - type
                            type: object
                        required:
                        - policy
                        type: object
                      type:
                        description: Type is Buffer, Webhook, Counter, List, Schedule
                          or Wasm.
                        enum:
                        - Buffer
                        - Webhook
                        - Counter
                        - List
                        - Schedule
                        - Wasm
                        type: string
                      wasm:
                        description: Wasm asks a WebAssembly module for the size.
                        nullable: true
                        properties:
                          config:
                            additionalProperties:
                              type: string
                            description: Config is handed to the module as its plug-in
                              configuration.
                            type: object
                          from:
                            description: From says where to fetch the module.
                            properties:
                              url:
                                description: URL locates the module, which is fetched
                                  by GET.
                                properties:
                                  caBundle:
                                    description: CABundle holds the PEM certificates
                                      to trust in place of the system's, in base64.
                                    format: byte
                                    type: string
                                  service:
                                    description: Service is a Kubernetes Service.
                                      It is called by HTTPS if caBundle is set, and
                                      otherwise by HTTP.
                                    properties:
                                      name:
                                        description: Name is the Service's name.
                                        type: string
                                      namespace:
                                        description: Namespace is the Service's namespace.
                                          An empty one means "default".
                                        type: string
                                      path:
                                        description: Path is the URL's path.
                                        type: string
                                      port:
                                        description: Port is the Service's port. The
                                          default is 8000.
                                        format: int32
                                        maximum: 65535
                                        minimum: 1
                                        type: integer
                                    required:
                                    - name
                                    type: object
                                  url:
                                    description: URL is the full http or https address.
                                    type: string
                                type: object
                            required:
                            - url
                            type: object
                          function:
                            default: scale
                            description: Function names the exported function to call.
                              The default is "scale".
                            type: string
                          hash:
                            description: Hash is the module's SHA-256, as 64 hexadecimal
                              digits. A module that differs is refused.
                            pattern: ^([a-fA-F0-9]{64})?$
                            type: string
                        required:
                        - from
                        type: object
                      webhook:
                        description: Webhook asks an HTTP endpoint for the size.
                        nullable: true
                        properties:
                          caBundle:
                            description: CABundle holds the PEM certificates to trust
                              in place of the system's, in base64.
                            format: byte
                            type: string
                          service:
                            description: Service is a Kubernetes Service. It is called
                              by HTTPS if caBundle is set, and otherwise by HTTP.
                            properties:
                              name:
                                description: Name is the Service's name.
                                type: string
                              namespace:
                                description: Namespace is the Service's namespace.
                                  An empty one means "default".
                                type: string
                              path:
                                description: Path is the URL's path.
                                type: string
                              port:
                                description: Port is the Service's port. The default
                                  is 8000.
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                            required:
                            - name
                            type: object
                          url:
                            description: URL is the full http or https address.
                            type: string
                        type: object
                    required:
                    - type
                    type: object
                  nullable: true
                  type: array
                counter:
                  description: Counter keeps free capacity in a counter.
                  nullable: true
                  properties:
                    bufferSize:
                      anyOf:
                      - type: integer
                      - type: string
                      description: 'BufferSize is how much capacity to keep free,
                        in slots: a number, or a share from "1%" to "99%".'
                      x-kubernetes-int-or-string: true
                    key:
                      description: Key names a counter in the Fleet's template.
                      type: string
                    maxCapacity:
                      description: MaxCapacity is the largest total capacity.
                      format: int64
                      minimum: 1
                      type: integer
                    minCapacity:
                      description: 'MinCapacity is the smallest total capacity: 0
                        or at least bufferSize, and at least 1 with a percentage.'
                      format: int64
                      minimum: 0
                      type: integer
                  required:
                  - bufferSize
                  - key
                  - maxCapacity
                  type: object
                list:
                  description: List keeps free capacity in a list.
                  nullable: true
                  properties:
                    bufferSize:
                      anyOf:
                      - type: integer
                      - type: string
                      description: 'BufferSize is how much capacity to keep free,
                        in slots: a number, or a share from "1%" to "99%".'
                      x-kubernetes-int-or-string: true
                    key:
                      description: Key names a list in the Fleet's template.
                      type: string
                    maxCapacity:
                      description: MaxCapacity is the largest total capacity.
                      format: int64
                      minimum: 1
                      type: integer
                    minCapacity:
                      description: 'MinCapacity is the smallest total capacity: 0
                        or at least bufferSize, and at least 1 with a percentage.'
                      format: int64
                      minimum: 0
                      type: integer
                  required:
                  - bufferSize
                  - key
                  - maxCapacity
                  type: object
                schedule:
                  description: Schedule applies a policy at set times.
                  nullable: true
                  properties:
                    activePeriod:
                      description: ActivePeriod picks recurring periods within those
                        dates.
                      properties:
                        duration:
                          description: Duration is the length of each period, such
                            as 90m or 2h. Without it a period never ends.
                          type: string
                        startCron:
                          description: 'StartCron says when each period starts: five
                            cron fields, or a word such as @daily. Without it the
                            schedule is always active.'
                          type: string
                        timezone:
                          description: Timezone is the IANA name of the zone that
                            startCron is read in. The default is UTC.
                          type: string
                      type: object
                    between:
                      description: Between bounds the dates on which the schedule
                        applies.
                      properties:
                        end:
                          description: End is the last moment, in RFC 3339, and must
                            be in the future. Without it there is no upper bound.
                          format: date-time
                          nullable: true
                          type: string
                        start:
                          description: Start is the first moment, in RFC 3339. Without
                            it there is no lower bound.
                          format: date-time
                          nullable: true
                          type: string
                      type: object
                    policy:
                      description: Policy decides the size while the schedule is active.
                      properties:
                        buffer:
                          description: Buffer keeps a number of servers free.
                          nullable: true
                          properties:
                            bufferSize:
                              anyOf:
                              - type: integer
                              - type: string
                              description: 'BufferSize is how many servers to keep
                                free: a number, or a share of the resulting Fleet
                                from "1%" to "99%".'
                              x-kubernetes-int-or-string: true
                            maxReplicas:
                              description: MaxReplicas is the largest size.
                              format: int32
                              minimum: 1
                              type: integer
                            minReplicas:
                              description: 'MinReplicas is the smallest size: 0 or
                                at least bufferSize, and at least 1 with a percentage.'
                              format: int32
                              minimum: 0
                              type: integer
                          required:
                          - bufferSize
                          - maxReplicas
                          type: object
                        counter:
                          description: Counter keeps free capacity in a counter.
                          nullable: true
                          properties:
                            bufferSize:
                              anyOf:
                              - type: integer
                              - type: string
                              description: 'BufferSize is how much capacity to keep
                                free, in slots: a number, or a share from "1%" to
                                "99%".'
                              x-kubernetes-int-or-string: true
                            key:
                              description: Key names a counter in the Fleet's template.
                              type: string
                            maxCapacity:
                              description: MaxCapacity is the largest total capacity.
                              format: int64
                              minimum: 1
                              type: integer
                            minCapacity:
                              description: 'MinCapacity is the smallest total capacity:
                                0 or at least bufferSize, and at least 1 with a percentage.'
                              format: int64
                              minimum: 0
                              type: integer
                          required:
                          - bufferSize
                          - key
                          - maxCapacity
                          type: object
                        list:
                          description: List keeps free capacity in a list.
                          nullable: true
                          properties:
                            bufferSize:
                              anyOf:
                              - type: integer
                              - type: string
                              description: 'BufferSize is how much capacity to keep
                                free, in slots: a number, or a share from "1%" to
                                "99%".'
                              x-kubernetes-int-or-string: true
                            key:
                              description: Key names a list in the Fleet's template.
                              type: string
                            maxCapacity:
                              description: MaxCapacity is the largest total capacity.
                              format: int64
                              minimum: 1
                              type: integer
                            minCapacity:
                              description: 'MinCapacity is the smallest total capacity:
                                0 or at least bufferSize, and at least 1 with a percentage.'
                              format: int64
                              minimum: 0
                              type: integer
                          required:
                          - bufferSize
                          - key
                          - maxCapacity
                          type: object
                        type:
                          description: Type is Buffer, Webhook, Counter, List or Wasm.
                          enum:
                          - Buffer
                          - Webhook
                          - Counter
                          - List
                          - Wasm
                          type: string
                        wasm:
                          description: Wasm asks a WebAssembly module for the size.
                          nullable: true
                          properties:
                            config:
                              additionalProperties:
                                type: string
                              description: Config is handed to the module as its plug-in
                                configuration.
                              type: object
                            from:
                              description: From says where to fetch the module.
                              properties:
                                url:
                                  description: URL locates the module, which is fetched
                                    by GET.
                                  properties:
                                    caBundle:
                                      description: CABundle holds the PEM certificates
                                        to trust in place of the system's, in base64.
                                      format: byte
                                      type: string
                                    service:
                                      description: Service is a Kubernetes Service.
                                        It is called by HTTPS if caBundle is set,
                                        and otherwise by HTTP.
                                      properties:
                                        name:
                                          description: Name is the Service's name.
                                          type: string
                                        namespace:
                                          description: Namespace is the Service's
                                            namespace. An empty one means "default".
                                          type: string
                                        path:
                                          description: Path is the URL's path.
                                          type: string
                                        port:
                                          description: Port is the Service's port.
                                            The default is 8000.
                                          format: int32
                                          maximum: 65535
                                          minimum: 1
                                          type: integer
                                      required:
                                      - name
                                      type: object
                                    url:
                                      description: URL is the full http or https address.
                                      type: string
                                  type: object
                              required:
                              - url
                              type: object
                            function:
                              default: scale
                              description: Function names the exported function to
                                call. The default is "scale".
                              type: string
                            hash:
                              description: Hash is the module's SHA-256, as 64 hexadecimal
                                digits. A module that differs is refused.
                              pattern: ^([a-fA-F0-9]{64})?$
                              type: string
                          required:
                          - from
                          type: object
                        webhook:
                          description: Webhook asks an HTTP endpoint for the size.
                          nullable: true
                          properties:
                            caBundle:
                              description: CABundle holds the PEM certificates to
                                trust in place of the system's, in base64.
                              format: byte
                              type: string
                            service:
                              description: Service is a Kubernetes Service. It is
                                called by HTTPS if caBundle is set, and otherwise
                                by HTTP.
                              properties:
                                name:
                                  description: Name is the Service's name.
                                  type: string
                                namespace:
                                  description: Namespace is the Service's namespace.
                                    An empty one means "default".
                                  type: string
                                path:
                                  description: Path is the URL's path.
                                  type: string
                                port:
                                  description: Port is the Service's port. The default
                                    is 8000.
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                              required:
                              - name
                              type: object
                            url:
                              description: URL is the full http or https address.
                              type: string
                          type: object
                      required:
                      - type
                      type: object
                  required:
                  - policy
                  type: object
                type:
                  description: Type is Buffer, Webhook, Counter, List, Schedule, Chain
                    or Wasm.
                  enum:
                  - Buffer
                  - Webhook
                  - Counter
                  - List
                  - Schedule
                  - Chain
                  - Wasm
                  type: string
                wasm:
                  description: Wasm asks a WebAssembly module for the size.
                  nullable: true
                  properties:
                    config:
                      additionalProperties:
                        type: string
                      description: Config is handed to the module as its plug-in configuration.
                      type: object
                    from:
                      description: From says where to fetch the module.
                      properties:
                        url:
                          description: URL locates the module, which is fetched by
                            GET.
                          properties:
                            caBundle:
                              description: CABundle holds the PEM certificates to
                                trust in place of the system's, in base64.
                              format: byte
                              type: string
                            service:
                              description: Service is a Kubernetes Service. It is
                                called by HTTPS if caBundle is set, and otherwise
                                by HTTP.
                              properties:
                                name:
                                  description: Name is the Service's name.
                                  type: string
                                namespace:
                                  description: Namespace is the Service's namespace.
                                    An empty one means "default".
                                  type: string
                                path:
                                  description: Path is the URL's path.
                                  type: string
                                port:
                                  description: Port is the Service's port. The default
                                    is 8000.
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                              required:
                              - name
                              type: object
                            url:
                              description: URL is the full http or https address.
                              type: string
                          type: object
                      required:
                      - url
                      type: object
                    function:
                      default: scale
                      description: Function names the exported function to call. The
                        default is "scale".
                      type: string
                    hash:
                      description: Hash is the module's SHA-256, as 64 hexadecimal
                        digits. A module that differs is refused.
                      pattern: ^([a-fA-F0-9]{64})?$
                      type: string
                  required:
                  - from
                  type: object
                webhook:
                  description: Webhook asks an HTTP endpoint for the size.
                  nullable: true
                  properties:
                    caBundle:
                      description: CABundle holds the PEM certificates to trust in
                        place of the system's, in base64.
                      format: byte
                      type: string
                    service:
                      description: Service is a Kubernetes Service. It is called by
                        HTTPS if caBundle is set, and otherwise by HTTP.
                      properties:
                        name:
                          description: Name is the Service's name.
                          type: string
                        namespace:
                          description: Namespace is the Service's namespace. An empty
                            one means "default".
                          type: string
                        path:
                          description: Path is the URL's path.
                          type: string
                        port:
                          description: Port is the Service's port. The default is
                            8000.
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                      required:
                      - name
                      type: object
                    url:
                      description: URL is the full http or https address.
                      type: string
                  type: object
              required:
              - type
              type: object
            scaleDownDelaySeconds:
              description: ScaleDownDelaySeconds is how long a lower size must hold
                before the Fleet shrinks to it.
              format: int32
              minimum: 0
              type: integer
            sync:
              description: Sync sets how often the policy is evaluated when no event
                prompts it.
              properties:
                fixedInterval:
                  description: FixedInterval holds the interval.
                  properties:
                    seconds:
                      description: Seconds is the interval. The default is 30.
                      format: int32
                      minimum: 1
                      type: integer
                  type: object
                type:
                  description: Type is FixedInterval.
                  enum:
                  - FixedInterval
                  type: string
              required:
              - type
              type: object
          required:
          - fleetName
          - policy
          type: object
        status:
          description: Status is the outcome of the latest evaluation.
          properties:
            ableToScale:
              description: AbleToScale is false while the Fleet is missing or the
                policy fails.
              type: boolean
            conditions:
              description: Conditions explain the outcome, with the cause of any failure.
              items:
                description: Condition contains details for one aspect of the current
                  state of this API Resource.
                properties:
                  lastTransitionTime:
                    description: |-
                      lastTransitionTime is the last time the condition transitioned from one status to another.
                      This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                    format: date-time
                    type: string
                  message:
                    description: |-
                      message is a human readable message indicating details about the transition.
                      This may be an empty string.
                    maxLength: 32768
                    type: string
                  observedGeneration:
                    description: |-
                      observedGeneration represents the .metadata.generation that the condition was set based upon.
                      For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                      with respect to the current state of the instance.
                    format: int64
                    minimum: 0
                    type: integer
                  reason:
                    description: |-
                      reason contains a programmatic identifier indicating the reason for the condition's last transition.
                      Producers of specific condition types may define expected values and meanings for this field,
                      and whether the values are considered a guaranteed API.
                      The value should be a CamelCase string.
                      This field may not be empty.
                    maxLength: 1024
                    minLength: 1
                    pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                    type: string
                  status:
                    description: status of the condition, one of True, False, Unknown.
                    enum:
                    - "True"
                    - "False"
                    - Unknown
                    type: string
                  type:
                    description: type of condition in CamelCase or in foo.example.com/CamelCase.
                    maxLength: 316
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                    type: string
                required:
                - lastTransitionTime
                - message
                - reason
                - status
                - type
                type: object
              type: array
              x-kubernetes-list-map-keys:
              - type
              x-kubernetes-list-type: map
            currentReplicas:
              description: CurrentReplicas is how many servers the Fleet had.
              format: int32
              type: integer
            desiredReplicas:
              description: DesiredReplicas is the size that the policy asked for.
              format: int32
              type: integer
            lastAppliedPolicy:
              description: LastAppliedPolicy is the type of the policy that decided,
                or Chain:<id>:<type> for an entry of a chain.
              type: string
            lastScaleTime:
              description: LastScaleTime is when the autoscaler last changed the Fleet's
                size.
              format: date-time
              nullable: true
              type: string
            scalingLimited:
              description: ScalingLimited is true when a minimum or maximum changed
                the result.
              type: boolean
          type: object
      required:
      - spec
      type: object
  served: true
  storage: true
  subresources:
    status: {}
