# Scrapes every shard, by its address. Prometheus needs leave to list pods, and the Secret "stillwatch" mounted.
scrape_configs:
  - job_name: stillwatch
    authorization:
      credentials_file: /etc/stillwatch/STILLWATCH_TOKEN
    kubernetes_sd_configs:
      - role: pod
        namespaces: {own_namespace: true}
        selectors:
          - {role: pod, label: app.kubernetes.io/name=stillwatch}
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
