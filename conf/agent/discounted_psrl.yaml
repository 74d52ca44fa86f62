# PSRL on counts that fade at each step.
defaults: [psrl, _self_]
decay: 0.999
_search_:
  decay: [0.997, 0.999, 0.9997, 0.99995]
  hope: [10, 50, 200, 1000]
  reward_prior: null
