apiVersion: v2
name: fleetbus
description: Dedicated game server fleets on Kubernetes and NATS, compatible with Agones
type: application
version: 0.1.0-dev
appVersion: 0.1.0-dev
# Native sidecars are on by default from 1.29.
kubeVersion: ">=1.29.0-0"
home: https://github.com/fleetbus/fleetbus
keywords: [agones, game-servers, nats]
