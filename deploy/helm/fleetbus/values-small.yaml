# One of everything, for a single node. Nothing is highly available: while a Pod
# restarts, matches go on but its job waits.
agones:
  controller: {replicas: 1}
  allocator: {replicas: 1}
  autoscaler: {replicas: 1}
  ping: {replicas: 1}
nats:
  replicas: 1
