# One guard on each GPU node. Set the image, and the four settings below it.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cuda-doctor-guard
spec:
  selector:
    matchLabels: {app: cuda-doctor-guard}
  template:
    metadata:
      labels: {app: cuda-doctor-guard}
    spec:
      serviceAccountName: cuda-doctor-guard
      runtimeClassName: nvidia
      nodeSelector: {nvidia.com/gpu.present: "true"}
      tolerations:
        - {operator: Exists}
      securityContext:
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: guard
          command: [sh, /guard/guard.sh]
          image: cuda-doctor:0.2.0
          env:
            # The stress test of a new node: quick, standard, or such as "burn --duration 10m".
            - {name: LEVEL, value: standard}
            # For every run of validate, such as "--expect-gpus 8".
            - {name: OPTIONS, value: ""}
            # Seconds between two looks.
            - {name: INTERVAL, value: "60"}
            # How many looks in a row must pass, to remove a fault that a look found.
            - {name: PASSES, value: "10"}
            # It sees all GPUs, and reserves none.
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
            # For kubectl's cache.
            - {name: HOME, value: /state}
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          securityContext:
            # Xids are in the kernel log. To read it takes SYSLOG, which only root keeps.
            runAsUser: 0
            capabilities: {drop: [ALL], add: [SYSLOG]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: files, mountPath: /guard, readOnly: true}
            - {name: state, mountPath: /state}
          resources:
            requests: {cpu: 10m, memory: 128Mi}
        # Turns the guard's verdict into the condition GpuProblem. It needs no GPU.
        - name: condition
          image: registry.k8s.io/node-problem-detector/node-problem-detector:v1.36.0
          command:
            - /node-problem-detector
            - --config.custom-plugin-monitor=/guard/condition.json
            - --k8s-exporter-write-events=false
            - --port=0
            - --prometheus-port=0
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          securityContext:
            runAsUser: 65534
            capabilities: {drop: [ALL]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: files, mountPath: /guard, readOnly: true}
            - {name: state, mountPath: /state, readOnly: true}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
      volumes:
        - name: files
          configMap: {name: cuda-doctor-guard}
        - name: state
          emptyDir: {}
