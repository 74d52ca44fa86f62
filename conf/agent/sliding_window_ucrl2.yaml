# UCRL2 on the counts of the latest steps.
defaults: [ucrl2, _self_]
window: 2000
_search_:
  window: [700, 2000, 10000, 30000]
  confidence: [3.0e-4, 3.0e-3]
  hope: [3, 1000]
