# Sizes the fleet "arena" by the example webhook, running on the same machine as "fleetbus dev".
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: arena
spec:
  fleetName: arena
  policy:
    type: Webhook
    webhook:
      url: http://127.0.0.1:8000/scale
