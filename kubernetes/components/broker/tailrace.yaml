groups:
  orders:
    tables: [public.orders]
    destination: "knative:"
    mode: binary
