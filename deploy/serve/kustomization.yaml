# kubectl apply -k deploy/serve
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [statefulset.yaml]
images:
  - name: stillwatch
    newName: stillwatch  # Where you pushed it.
    newTag: latest
# Its name has a hash of its text, so a change restarts the shards one at a time, and stops at one that refuses it.
configMapGenerator:
  - name: stillwatch
    files: [site.toml]
replacements:
  - source: {kind: StatefulSet, fieldPath: spec.replicas}
    targets:
      - select: {kind: StatefulSet}
        fieldPaths: ["spec.template.spec.containers.0.env.[name=SHARDS].value"]
