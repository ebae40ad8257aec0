logLevel: debug
autoscaling:
  enabled: true
