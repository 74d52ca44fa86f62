# PSRL on counts that fade at each step.
defaults: [psrl, _self_]
decay: 0.999
_search_:
  decay: [0.995, 0.998, 0.9998, 0.99995]
  prior_mean: [-2, 0, 8, 30]
  reward_prior: null
  hope: null
