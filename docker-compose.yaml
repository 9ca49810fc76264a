# fleetbus on one machine, each service in its own container: docker compose up --build
# There is no TLS and no login, so every port is published on loopback only. See "Docker Compose" in docs/cli.md.
name: fleetbus

x-settings: &settings
  FLEETBUS_NATS_URL: nats://nats:4222
  FLEETBUS_LOG_FORMAT: text
  OTEL_EXPORTER_OTLP_ENDPOINT: http://traces:4318

x-container: &container
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]

x-service: &service
  <<: *container
  depends_on: [nats]
  environment: *settings

services:
  nats:
    <<: *container
    build: {context: ., target: compose-nats}
    command: [--config, /etc/nats.conf]
    volumes:
      - ./deploy/compose/nats.conf:/etc/nats.conf:ro
      - state:/data
    ports: ["127.0.0.1:4222:4222"]

  controller:
    <<: *service
    build: {context: ., target: fleetbus-controller}

  allocator:
    <<: *service
    build: {context: ., target: fleetbus-allocator}
    ports: ["127.0.0.1:9070:8443"]

  autoscaler:
    <<: *service
    build: {context: ., target: fleetbus-autoscaler}

  ping:
    <<: *service
    build: {context: ., target: fleetbus-ping}
    environment:
      <<: *settings
      FLEETBUS_PING_REGION: local
      FLEETBUS_PING_FLEETS: "*"
    ports: ["127.0.0.1:9071:9071", "127.0.0.1:9071:9071/udp"]

  # Games are processes in this container, and end with it. It has no depends_on, which could restart it with NATS.
  host:
    <<: *container
    build: {context: ., target: compose-host}
    init: true
    tmpfs: ["/tmp:mode=1777"]
    environment:
      <<: *settings
      FLEETBUS_HOST_FORWARDED: "true"
      FLEETBUS_HOST_MIN_PORT: "7000"
      FLEETBUS_HOST_MAX_PORT: "7019"
    ports: ["127.0.0.1:7000-7019:7000-7019", "127.0.0.1:7000-7019:7000-7019/udp"]

  # Applies the demo fleet, and exits.
  demo:
    <<: *service
    build: {context: ., target: fleetbus}
    command: [apply, --filename, /demo.yaml, --request-timeout, 1m]
    volumes: ["./deploy/compose/demo.yaml:/demo.yaml:ro"]
    depends_on: [controller]
    restart: on-failure:10

  dashboard:
    <<: *service
    build: {context: ., target: fleetbus}
    command: [dashboard, --address, ":9072"]
    # Without a service that waits for it, `up --wait` takes the demo's exit for a failure.
    depends_on:
      demo: {condition: service_completed_successfully}
    ports: ["127.0.0.1:9072:9072"]

  traces:
    image: jaegertracing/jaeger:2.19.0
    restart: unless-stopped
    environment:
      JAEGER_LISTEN_HOST: 0.0.0.0
    ports: ["127.0.0.1:16686:16686", "127.0.0.1:4318:4318"]

volumes:
  state:
