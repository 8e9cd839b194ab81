apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: stillwatch
spec:
  # Change it here and apply again. `kubectl scale` would not tell the shards their new number.
  replicas: 3
  serviceName: stillwatch
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: stillwatch}
  template:
    metadata:
      labels: {app.kubernetes.io/name: stillwatch}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 5
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: stillwatch
          image: stillwatch
          args: [serve, /config/site.toml, --shard, $(SHARD)/$(SHARDS), --threads, $(CORES), --data, /data/site,
                 --listen, "0.0.0.0:8420"]
          env:
            - name: SHARD
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
            - name: SHARDS
              value: set from replicas by kustomization.yaml
            # A pod sees all its node's cores, whatever its limit.
            - name: CORES
              valueFrom:
                resourceFieldRef: {resource: limits.cpu}
            - name: STILLWATCH_TOKEN
              valueFrom:
                secretKeyRef: {name: stillwatch, key: STILLWATCH_TOKEN}
          envFrom:
            - secretRef: {name: stillwatch}
          ports:
            - {name: http, containerPort: 8420}
          # The first start downloads the detector.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 2, memory: 1Gi}
            limits: {cpu: 2, memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: stillwatch}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
# It has no address of its own, since each shard knows only its own cameras.
apiVersion: v1
kind: Service
metadata:
  name: stillwatch
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: stillwatch}
  ports:
    - {name: http, port: 8420, targetPort: http}
