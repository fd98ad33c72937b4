# Looks at every GPU node each five minutes.
# It sees the GPUs without reserving one, and creates no context.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cuda-doctor-watch
spec:
  selector:
    matchLabels: {app: cuda-doctor-watch}
  template:
    metadata:
      labels: {app: cuda-doctor-watch}
    spec:
      runtimeClassName: nvidia
      nodeSelector: {nvidia.com/gpu.present: "true"}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
        # The nodes that guard/ has closed should report too.
        - {key: cuda-doctor/untested, operator: Exists}
        - {key: cuda-doctor/fault, operator: Exists}
      containers:
        - name: validate
          image: cuda-doctor:0.2.0
          command:
            - sh
            - -c
            - "while :; do cuda-doctor validate --level passive --json; sleep 300; done"
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          resources:
            requests: {cpu: 10m, memory: 128Mi}
