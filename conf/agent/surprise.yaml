defaults: [old_model, _self_]
_target_: resweep.agents.surprise.Surprise
volatility: 0.1
prior: 0.1
novelty_weight: 1.0
_search_:
  epsilon: [0.01, 0.04, 0.4, 0.6]
  volatility: [0.3, 1.0]
  novelty_weight: [0.1, 1.0]
  alpha: null
  planning_steps: null
