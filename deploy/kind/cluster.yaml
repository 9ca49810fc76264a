kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: fleetbus
# deploy/kind/up puts the local registry's address there.
containerdConfigPatches:
  - |-
    [plugins."io.containerd.grpc.v1.cri".registry]
      config_path = "/etc/containerd/certs.d"
nodes:
  - role: control-plane
