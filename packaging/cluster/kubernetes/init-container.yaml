# Keeps a workload from starting on a broken GPU.
# Both containers ask for the same number, and so get the same GPUs.
apiVersion: v1
kind: Pod
metadata:
  name: training
spec:
  restartPolicy: Never
  initContainers:
    - name: cuda-doctor
      image: cuda-doctor:0.2.0
      # Only a fault stops the pod.
      command: [sh, -c, "cuda-doctor validate --json; [ $? -ne 1 ]"]
      env:
        - name: NODE_NAME
          valueFrom:
            fieldRef: {fieldPath: spec.nodeName}
      resources:
        limits: {nvidia.com/gpu: 1}
  containers:
    - name: training
      image: your-workload
      resources:
        limits: {nvidia.com/gpu: 1}
