# The old model, sweeping until its queue is empty: what more planning alone can do.
defaults: [old_model, _self_]
alpha: 1.0
planning_steps: 1000000
_search_:
  alpha: [1.0]
  planning_steps: [1000000]
  gamma: [0.9, 0.95, 0.99]
