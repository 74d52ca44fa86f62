# UCBVI on counts that fade at each step.
defaults: [ucbvi, _self_]
decay: 0.999
_search_:
  decay: [0.995, 0.998, 0.999, 0.9997]
  bonus: [0.002, 0.02, 0.1, 0.3]
  value_bonus: null
