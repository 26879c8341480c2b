# What to add to a Prometheus so that it alerts on lagcast's models. See docs/monitoring.md.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: lagcast
    metrics_path: /prometheus/federate
    # Keeps the `job` and `instance` that a pulled series came with.
    honor_labels: true
    # Without this it also takes the points and the forecasts, which cost more.
    params:
      "match[]": ['{__name__=~".+:(anomalous|anomaly_score|seconds_until_threshold)"}']
    # If the server has keys:
    # authorization: {credentials_file: /etc/prometheus/lagcast-read-key}
    static_configs:
      # One address for all replicas, since each gives the same.
      - targets: ["lagcast:8080"]
