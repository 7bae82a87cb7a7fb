# The ContainerSource makes its own.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tailrace
$patch: delete
