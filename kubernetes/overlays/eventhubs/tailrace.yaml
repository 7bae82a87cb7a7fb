groups:
  orders:
    tables: [public.orders]
    destination: eventhubs://your-namespace.servicebus.windows.net/orders
    eventhubs: {auth: workload-identity}
