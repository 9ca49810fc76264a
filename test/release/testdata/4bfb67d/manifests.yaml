# The fleets name no size, so that applying them again keeps the one that they have.
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: plain}
spec:
  template:
    spec:
      ports: [{name: default, containerPort: 7654}]
      template: {spec: {containers: [{name: game, image: "game:1"}]}}
---
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: detailed, namespace: games, labels: {team: red}}
spec:
  scheduling: Distributed
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 50%}}
  allocationOverflow: {labels: {old: "true"}}
  priorities: [{type: Counter, key: rooms, order: Descending}]
  template:
    metadata: {labels: {mode: ranked}, annotations: {map: harbour}}
    spec:
      container: game
      ports:
        - {name: default, portPolicy: Passthrough}
        - {name: voice, containerPort: 7655, protocol: TCPUDP}
      health: {periodSeconds: 7, failureThreshold: 2, initialDelaySeconds: 30}
      sdkServer: {logLevel: Debug}
      eviction: {safe: OnUpgrade}
      players: {initialCapacity: 8}
      counters: {rooms: {count: 1, capacity: 4}}
      lists: {players: {capacity: 8, values: [ada]}}
      template:
        metadata: {labels: {tier: game}}
        spec:
          terminationGracePeriodSeconds: 45
          tolerations: [{key: games, operator: Exists, effect: NoExecute}]
          volumes: [{name: scratch, emptyDir: {}}]
          containers:
            - name: game
              image: game:1
              env: [{name: MAP, value: harbour}]
              resources: {limits: {cpu: "0.5", memory: 64Mi}}
---
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: updated}
spec:
  template:
    spec:
      ports: [{name: default, containerPort: 7654}]
      template: {spec: {containers: [{name: game, image: "game:2"}]}}
---
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: starting}
spec:
  strategy: {type: Recreate}
  template:
    spec:
      ports: [{name: default, containerPort: 7654}]
      health: {disabled: true}
      template: {spec: {containers: [{name: game, image: "game:1", command: [sleep, "600"]}]}}
---
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: empty}
spec:
  template:
    spec:
      ports: [{name: default, containerPort: 7654}]
      template: {spec: {containers: [{name: game, image: "game:1"}]}}
---
apiVersion: agones.dev/v1
kind: GameServerSet
metadata: {name: pool}
spec:
  replicas: 1
  template:
    spec:
      ports: [{name: default, containerPort: 7654}]
      template: {spec: {containers: [{name: game, image: "game:1"}]}}
---
apiVersion: agones.dev/v1
kind: GameServer
metadata: {name: lobby}
spec:
  ports: [{name: default, containerPort: 7654}]
  template: {spec: {containers: [{name: game, image: "game:1"}]}}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata: {name: detailed, namespace: games}
spec:
  fleetName: detailed
  policy: {type: Buffer, buffer: {bufferSize: 1, minReplicas: 2, maxReplicas: 10}}
---
apiVersion: multicluster.agones.dev/v1
kind: GameServerAllocationPolicy
metadata: {name: here}
spec:
  priority: 1
  weight: 100
  connectionInfo: {clusterName: here, namespace: default}
