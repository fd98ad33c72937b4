# Tests one node for each completion.
# Set the image, the number of nodes, and the GPUs that a node has.
apiVersion: batch/v1
kind: Job
metadata:
  name: cuda-doctor
spec:
  completions: 8
  parallelism: 8
  backoffLimit: 0
  activeDeadlineSeconds: 900
  template:
    metadata:
      labels: {app: cuda-doctor}
    spec:
      restartPolicy: Never
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app: cuda-doctor}
              topologyKey: kubernetes.io/hostname
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: validate
          image: cuda-doctor:0.2.0
          # A broken node must not fail the Job.
          # The pause keeps a second pod off a node that has finished.
          command: [sh, -c, "cuda-doctor validate --level standard --json; sleep 60"]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          resources:
            limits: {nvidia.com/gpu: 8}
