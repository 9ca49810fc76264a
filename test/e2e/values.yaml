# The installation that the suite runs against. Test clusters have no load balancers.
agones:
  controller:
    nodeGrace: 5s
  allocator:
    replicas: 2
    copyClientTLS: true
    service: {serviceType: NodePort}
  autoscaler:
    replicas: 1
  ping:
    replicas: 1
    region: e2e
    fleets: ["*"]
    http: {serviceType: NodePort}
    udp: {serviceType: NodePort}
gameservers:
  additionalPortRanges:
    extra: [9000, 9010]
nats:
  service: {serviceType: NodePort}
