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
  least_doubt: [0.005, 0.02, 0.3, 0.7]
  patrol_period: [0.04, 0.16, 10, 100]
