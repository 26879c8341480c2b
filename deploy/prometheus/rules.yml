# Alerts for every model of a lagcast that is scraped as in prometheus.yml. See docs/monitoring.md.
groups:
  - name: lagcast
    rules:
      # An alert drops its metric's name, so the model's goes into a label.
      - record: lagcast_incident_open
        expr: label_replace({__name__=~".+:anomalous"}, "lagcast_model", "$1", "__name__", "(.+):anomalous")

      - record: lagcast_threshold_seconds
        expr: |
          label_replace({__name__=~".+:seconds_until_threshold"}, "lagcast_model", "$1", "__name__", "(.+):.+")

      # A model's `alert.for` and `alert.min_change` say how long and how large trouble must be.
      - alert: LagcastIncident
        expr: lagcast_incident_open == 1
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.lagcast_model }} {{ $labels.key }} is not as expected"

      - alert: LagcastThresholdNear
        expr: lagcast_threshold_seconds < 3 * 86400
        for: 30m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.lagcast_model }} {{ $labels.key }} reaches its threshold in {{ $value | humanizeDuration }}"

      # Its series gets no points, so nothing is being judged. GET /v1/series/NAME gives the cause.
      - alert: LagcastModelSilent
        expr: |
          count by (lagcast_model) (last_over_time(lagcast_incident_open[6h]))
            unless count by (lagcast_model) (lagcast_incident_open)
            and on () up{job="lagcast"} == 1
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.lagcast_model }} has no recent points"

      - alert: LagcastDown
        expr: up{job="lagcast"} == 0
        for: 5m
        labels:
          severity: page
        annotations:
          summary: lagcast cannot be scraped, so none of its alerts can fire
