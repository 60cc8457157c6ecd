# For `promtool test rules`. Each case asks for every alert that is firing, so none can fire where it should not.
rule_files: [../../deploy/alerts.yaml]
evaluation_interval: 30s
tests:
  - name: A busy day, with a 30 s outage, a short burst of refusals and some timeouts
    interval: 30s
    input_series:
      - { series: 'croupier_store_up{instance="a"}', values: 1x38 0 1x20 }
      - { series: 'croupier_games{instance="a",kind="damaged"}', values: 0x60 }
      - { series: 'croupier_games{instance="a",kind="hokm"}', values: 500x60 }
      - { series: 'croupier_reload_failed{instance="a",files="tls"}', values: 0x38 1 0x20 }
      - { series: 'croupier_calls_total{instance="a",method="MakeMove",code="OK"}', values: 0+3000x60 }
      - { series: 'croupier_calls_total{instance="a",method="MakeMove",code="FAILED_PRECONDITION"}', values: 0+300x60 }
      - { series: 'croupier_calls_total{instance="a",method="MakeMove",code="UNAVAILABLE"}', values: 0x38 3000x21 }
      - { series: 'croupier_calls_total{instance="a",method="StartGame",code="RESOURCE_EXHAUSTED"}', values: 0x38 50x21 }
      - { series: 'croupier_turn_timeouts_total{instance="a"}', values: 0+100x60 }
      - { series: 'croupier_call_duration_seconds_bucket{method="MakeMove",le="0.16384"}', values: 0+2990x60 }
      - { series: 'croupier_call_duration_seconds_bucket{method="MakeMove",le="+Inf"}', values: 0+3000x60 }
    promql_expr_test:
      - { eval_time: 30m, expr: 'max_over_time(ALERTS{alertstate="firing"}[30m])', exp_samples: [] }

  - name: No replica
    promql_expr_test:
      - eval_time: 3m
        expr: &firing 'count by (alertname, instance) (ALERTS{alertstate="firing"})'
        exp_samples: [{ labels: '{alertname="CroupierIsGone"}', value: 1 }]

  - name: One replica loses its store
    interval: 1m
    input_series:
      - { series: 'croupier_store_up{instance="a"}', values: 1x10 }
      - { series: 'croupier_store_up{instance="b"}', values: 1 0x9 }
      - { series: 'croupier_calls_total{instance="a",method="MakeMove",code="OK"}', values: 0+1000x10 }
      - { series: 'croupier_calls_total{instance="b",method="MakeMove",code="UNAVAILABLE"}', values: 0+50x10 }
    promql_expr_test:
      - eval_time: 8m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="CroupierStoreIsDown",instance="b"}', value: 1 }
          - { labels: '{alertname="CroupierCallsAreFailing"}', value: 1 }

  - name: Full, slow, and with a damaged game and a bad certificate
    interval: 1m
    input_series:
      - { series: 'croupier_store_up{instance="a"}', values: 1x15 }
      - { series: 'croupier_games{instance="a",kind="damaged"}', values: 0 1x14 }
      - { series: 'croupier_reload_failed{instance="a",files="tls"}', values: 0 1x14 }
      - { series: 'croupier_calls_total{instance="a",method="StartGame",code="RESOURCE_EXHAUSTED"}', values: 0+5x15 }
      - { series: 'croupier_call_duration_seconds_bucket{method="Multiplex.make_move",le="0.32768"}', values: 0+90x15 }
      - { series: 'croupier_call_duration_seconds_bucket{method="Multiplex.make_move",le="+Inf"}', values: 0+100x15 }
    promql_expr_test:
      - eval_time: 14m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="CroupierGameIsDamaged",instance="a"}', value: 1 }
          - { labels: '{alertname="CroupierSecretIsRefused",instance="a"}', value: 1 }
          - { labels: '{alertname="CroupierIsAtALimit",instance="a"}', value: 1 }
          - { labels: '{alertname="CroupierMovesAreSlow"}', value: 1 }

  - name: The gateway is down
    interval: 1m
    input_series:
      - { series: 'croupier_store_up{instance="a"}', values: 1x10 }
      - { series: 'croupier_calls_total{instance="a",method="MakeMove",code="OK"}', values: 0 1000x9 }
      - { series: 'croupier_turn_timeouts_total{instance="a"}', values: 0 0+200x9 }
    promql_expr_test:
      - eval_time: 8m
        expr: *firing
        exp_samples: [{ labels: '{alertname="CroupierTurnsAreTimingOut"}', value: 1 }]
