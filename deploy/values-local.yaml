# For kind and minikube, which have no load balancers.
agones:
  allocator:
    service: {serviceType: NodePort}
  ping:
    http: {serviceType: NodePort}
    udp: {serviceType: NodePort}
