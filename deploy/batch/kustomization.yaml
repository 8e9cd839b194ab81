# kubectl create -k deploy/batch
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [job.yaml]
images:
  - name: stillwatch
    newName: stillwatch  # Where you pushed it.
    newTag: latest
replacements:
  - source: {kind: Job, fieldPath: spec.completions}
    targets:
      - select: {kind: Job}
        fieldPaths: ["spec.template.spec.containers.0.env.[name=SHARDS].value"]
