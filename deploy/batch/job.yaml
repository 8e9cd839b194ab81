apiVersion: batch/v1
kind: Job
metadata:
  name: stillwatch-batch
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A further try skips the files that are done, and a share with a broken file does not stop the others.
  backoffLimitPerIndex: 2
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: stillwatch
          image: stillwatch
          # Or: classify, /footage/in, --model, /footage/road.model, and the rest as here.
          args: [locate, /footage/in, --output, /footage/out/, --shard, $(SHARD)/$(SHARDS), --threads, $(CORES)]
          env:
            - name: SHARD
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-completion-index']"}
            - name: SHARDS
              value: set from completions by kustomization.yaml
            - name: CORES
              valueFrom:
                resourceFieldRef: {resource: limits.cpu}
          resources:
            requests: {cpu: 2, memory: 1Gi}
            limits: {cpu: 2, memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: footage, mountPath: /footage}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        # Yours to make: ReadWriteMany, and writable by user 10001.
        - name: footage
          persistentVolumeClaim: {claimName: footage}
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
