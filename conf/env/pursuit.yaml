_target_: resweep.worlds.pursuit.Pursuit
size: 15
goal_reward: 1
layout: 0
per_run: false
suggests:
  before: 5000
  after: 5000
  unit: steps
  alpha: 1.0
