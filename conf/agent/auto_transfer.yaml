# One set of values for every world: it takes nothing from `env.suggests`.
_target_: resweep.agents.auto_transfer.AutoTransfer
gamma: as_judged
tolerance: 1.0e-3
planning_steps: 100000
alarm_evidence: 17
least_doubt: 0.02
patrol_period: 0.16
spare_steps: 2
daring_at_first: 400
daring_share: 0.02
daring_after_alarm: 20
without: []
_search_:
  alarm_evidence: [10, 17, 25]
  least_doubt: [0.01, 0.02, 0.05]
  patrol_period: [0.04, 0.16, 0.64]
