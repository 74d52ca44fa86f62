# One set of values for every world: it takes nothing from `env.suggests`.
_target_: resweep.agents.era_transfer.EraTransfer
gamma: as_judged
hazard: 0.35
alarm: 250
bonus: 0.75
curiosity: 0.11
patrol: 0.002
budget: 100
stages: 64
without: []
_search_:
  bonus: [0.75, 2]
  curiosity: [0.11, 1.5]
  patrol: [0.0007, 0.002, 0.03, 0.3]
