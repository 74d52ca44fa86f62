# UCBVI on counts that fade at each step.
defaults: [ucbvi, _self_]
decay: 0.999
_search_:
  decay: [0.99, 0.995, 0.998, 0.9995]
  bonus: [0.001, 0.01, 0.2, 0.6]
  value_bonus: null
