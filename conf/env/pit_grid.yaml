_target_: resweep.worlds.pit_grid.PitGrid
size: 7
pits: 0.15
slip: 0.2
goal_reward: 10
pit_reward: -5
step_cost: 0.1
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
  rewards: mean
