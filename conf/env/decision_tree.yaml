_target_: resweep.worlds.decision_tree.DecisionTree
depth: 3
common: 0.8
prize: 1
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
  alpha: 0.1
  rewards: mean
