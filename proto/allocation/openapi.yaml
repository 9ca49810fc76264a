openapiOptions:
  file:
    - file: allocation/allocation.proto
      option:
        info:
          title: fleetbus allocator
          description: The REST interface that a matchmaker calls to allocate a game server. It is compatible with Agones.
          version: v1
        schemes: [HTTPS, HTTP]
