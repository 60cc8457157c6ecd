groups:
  - name: croupier
    rules:
      - alert: CroupierIsGone
        expr: absent(croupier_store_up)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica is reporting.

      - alert: CroupierStoreIsDown
        expr: croupier_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot use its store, and is refusing moves. Its log has the cause."

      - alert: CroupierGameIsDamaged
        expr: croupier_games{kind="damaged"} > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has met a damaged game. Its log has the id; restore or delete it."

      - alert: CroupierSecretIsRefused
        expr: croupier_reload_failed == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has refused a changed file ({{ $labels.files }}). The old one is in force."

      - alert: CroupierIsAtALimit
        expr: sum by (instance) (rate(croupier_calls_total{code="RESOURCE_EXHAUSTED"}[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is refusing calls for want of room. Add memory or replicas."

      - alert: CroupierCallsAreFailing
        expr: >
          sum(rate(croupier_calls_total{code=~"UNAVAILABLE|DATA_LOSS|INTERNAL"}[2m]))
          / sum(rate(croupier_calls_total[2m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 1% of calls are failing through no fault of the caller.

      - alert: CroupierMovesAreSlow
        expr: >
          histogram_quantile(0.99, sum by (le) (
            rate(croupier_call_duration_seconds_bucket{method=~"MakeMove|Multiplex.make_move"}[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than 1% of moves take over 250 ms. Look at the store first.

      - alert: CroupierTurnsAreTimingOut
        # More turns go to the clock than people play, and at least one every ten seconds.
        expr: >
          sum(rate(croupier_turn_timeouts_total[2m])) > 0.1
          > sum(rate(croupier_calls_total{method=~"MakeMove|Multiplex.make_move", code="OK"}[2m]))
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The clock is playing most turns. A gateway may be down.
