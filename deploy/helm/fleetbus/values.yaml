# Keys that Agones has keep its names. See docs/install.md.

agones:
  # Accepted for compatibility. Every feature is on; turning a gate off prints a warning.
  featureGates: ""
  crds:
    install: true
    # Uninstalling deletes every fleet and game server, running matches included, then the
    # generated Secrets and the NATS volumes. With false, those and the CRDs stay.
    cleanupOnDelete: true
    cleanupJobTTL: 60
    # How long the controller gets to end game servers before its finalizers are removed.
    cleanupTimeout: 2m
  rbacEnabled: true
  registerServiceAccounts: true
  registerWebhooks: true
  # The allocation.agones.dev API, behind `kubectl create` of a GameServerAllocation.
  registerApiService: true
  createPriorityClass: true
  priorityClassName: agones-system
  # Run only on nodes labelled agones.dev/agones-system, rather than prefer them.
  requireDedicatedNodes: false

  serviceaccount:
    controller: {name: agones-controller, annotations: {}}
    allocator: {name: agones-allocator, annotations: {}}
    # Its annotations are keyed by namespace.
    sdk: {name: agones-sdk, annotations: {}}

  metrics:
    # Services in front of each component's /metrics.
    prometheusEnabled: true
    # prometheus.io/* annotations on the Pods.
    prometheusServiceDiscovery: true
    serviceMonitor: {enabled: false, interval: 30s, labels: {}}
    # The alerts of files/alerts.yaml, less those named in `without`.
    prometheusRule: {enabled: false, labels: {}, without: []}

  # Each image also takes its own `registry` and `tag`.
  image:
    registry: ghcr.io/fleetbus
    tag: "" # the chart's appVersion
    # The pull secret serves every component.
    controller: {name: fleetbus-controller, pullPolicy: IfNotPresent, pullSecret: ""}
    allocator: {name: fleetbus-allocator, pullPolicy: IfNotPresent}
    autoscaler: {name: fleetbus-autoscaler, pullPolicy: IfNotPresent}
    ping: {name: fleetbus-ping, pullPolicy: IfNotPresent}
    hook: {name: fleetbus-hook, pullPolicy: IfNotPresent}
    # For the official image: {registry: docker.io/library, name: nats, tag: 2.15.3}
    nats: {name: fleetbus-nats, pullPolicy: IfNotPresent}
    # The game that `helm test` starts.
    test: {name: fleetbus, pullPolicy: IfNotPresent}
    # 0 leaves a request or limit out.
    sdk: {name: fleetbus-sdk, alwaysPull: false, cpuRequest: 30m, cpuLimit: 0, memoryRequest: 0, memoryLimit: 0}

  # Besides the keys shown, controller, allocator, autoscaler, ping and nats each take:
  #   resources, nodeSelector, tolerations, affinity, topologySpreadConstraints,
  #   labels, annotations (both for the Pods), env (a list, as in a container),
  #   updateStrategy, pdb.{enabled,minAvailable,maxUnavailable},
  #   healthCheck and readiness: {initialDelaySeconds,periodSeconds,failureThreshold,timeoutSeconds}
  # Every Service block takes:
  #   serviceType, port, nodePort, clusterIP, labels, annotations, loadBalancerIP,
  #   loadBalancerSourceRanges, loadBalancerClass, externalTrafficPolicy, ipFamilyPolicy, ipFamilies
  controller:
    replicas: 2
    logLevel: info
    apiServerQPS: 400
    apiServerQPSBurst: 500
    # How long a node's new address, or its not being ready, must last before game servers follow.
    nodeGrace: 15s
    # The certificate of the webhooks and the allocation API, for agones-controller-service.<namespace>.svc.
    # With generateTLS false, give tlsCert and tlsKey, or set disableSecret and create fleetbus-controller-tls.
    generateTLS: true
    tlsCert: ""
    tlsKey: ""
    disableSecret: false
    service: {serviceType: ClusterIP, port: 443}

  allocator:
    # With false there is no gRPC or REST endpoint. The Pods stay, for the Kubernetes API and the bus.
    install: true
    replicas: 3
    logLevel: info
    disableTLS: false
    disableMTLS: false
    # With generateTLS false, give tlsCert and tlsKey.
    generateTLS: true
    tlsCert: ""
    tlsKey: ""
    # DNS names and IP addresses for the generated certificate, beside the Service's names and loadBalancerIP.
    tlsHosts: []
    # Create the client certificate allocator-client.default in each of gameservers.namespaces.
    generateClientTLS: true
    # Also copy it to any other namespace where a game server appears. It may allocate in all of them.
    copyClientTLS: false
    # Further trusted client authorities, as file name (.crt or .pem) to PEM.
    clientCAs: {}
    # You create allocator-tls and allocator-client-ca.
    disableSecretCreation: false
    # Where the allocator may read the Secrets that multi-cluster policies name:
    # cluster, namespaces (those of gameservers.namespaces) or none.
    secretAccess: cluster
    remoteAllocationTimeout: 10s
    totalRemoteAllocationTimeout: 30s
    service:
      name: agones-allocator
      serviceType: LoadBalancer
      loadBalancerIP: ""
      loadBalancerSourceRanges: []
      annotations: {}
      http: {enabled: true, port: 443, portName: https, targetPort: 8443, nodePort: 0, appProtocol: "", unallocatedStatusCode: 429}
      grpc: {enabled: true, port: 443, portName: grpc, targetPort: 8443, nodePort: 0, appProtocol: ""}
    # The spelling of Agones 1.17 and older: port, serviceType, loadBalancerIP, loadBalancerSourceRanges, annotations.
    http: {}

  autoscaler:
    replicas: 2
    logLevel: info
    # /metrics, /live and /ready.
    service: {serviceType: ClusterIP, port: 8080}

  ping:
    install: true
    replicas: 2
    logLevel: info
    # What GET /v1/availability reports: the region's name, and fleets as namespace/name or namespace/*.
    region: ""
    fleets: []
    http:
      expose: true
      response: ok
      serviceType: LoadBalancer
      port: 80
      loadBalancerIP: ""
      loadBalancerSourceRanges: []
    udp:
      expose: true
      # Replies a second to one sender (address and port), and to one address. 0 turns the second off.
      rateLimit: 20
      ipRateLimit: 2000
      serviceType: LoadBalancer
      port: 50000
      loadBalancerIP: ""
      loadBalancerSourceRanges: []

gameservers:
  # They must exist. Any other namespace works too: the controller prepares it for its first game server.
  namespaces: [default]
  minPort: 7000
  maxPort: 8000
  # name: [min, max]
  additionalPortRanges: {}
  # Store Pod templates without checking them against a schema.
  podPreserveUnknownFields: false

nats:
  # 1, 3 or 5; each keeps a copy of the store. An upgrade can change it only from 3 to 5.
  replicas: 3
  # always: a write is on disk before it is acknowledged. A duration such as 2m is faster, and
  # loses acknowledged writes if the servers lose power together.
  syncInterval: always
  storage:
    size: 10Gi
    className: "" # the cluster's default
  # Further names in the certificate, for clients outside the cluster.
  tlsHosts: []
  service: {serviceType: ClusterIP, port: 4222}
  # Keep other Pods off the route and monitoring ports.
  networkPolicy: true
  # Appended to nats.conf.
  extraConfig: ""
  # Use your own server instead of running one.
  external:
    url: ""
    # A Secret with ca.crt. Without it, the public authorities are trusted.
    caSecret: ""
    # Secrets with user.creds, and with account and seed. Without them, accounts are generated
    # into the Secret fleetbus-nats-accounts, for your server to include.
    credentialsSecret: ""
    signerSecret: ""
    storeReplicas: 3

# Take the server certificates from cert-manager instead of generating them.
certManager:
  enabled: false
  # {name, kind} of an issuer that fills in ca.crt. Without it, the chart makes a CA issuer.
  issuerRef: {}

# The standard OTEL_* settings, for every service. Tracing is off without an endpoint.
tracing:
  endpoint: ""
  protocol: grpc
  sampler: ""
  samplerArg: ""
  resourceAttributes: {}
  # A Secret whose key "headers" holds OTEL_EXPORTER_OTLP_HEADERS.
  headersSecret: ""

clusterDomain: cluster.local
