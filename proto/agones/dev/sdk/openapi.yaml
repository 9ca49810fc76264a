openapiOptions:
  file:
    - file: agones/dev/sdk/alpha/alpha.proto # The merged document takes its heading from the first file.
      option:
        info:
          title: fleetbus game server SDK
          description: The REST interface that a game process calls on localhost. It is compatible with Agones.
          version: v1
        host: localhost:9358
        schemes: [HTTP]
