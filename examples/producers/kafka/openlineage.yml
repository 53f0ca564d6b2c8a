transport:
  type: kafka
  topic: openlineage
  # librdkafka's settings. Add security.protocol, sasl.* and ssl.* as the cluster needs.
  config:
    bootstrap.servers: 127.0.0.1:9092
    acks: all
