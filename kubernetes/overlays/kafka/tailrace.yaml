credentials:
  cluster: {identity: "${KAFKA_USERNAME}", secret: "${KAFKA_PASSWORD}"}
groups:
  orders:
    tables: [public.orders]
    destination: kafka://kafka:9093/cdc.{schema}.{table}
    credential: cluster
    kafka: {sasl.mechanism: SCRAM-SHA-512}
