# Change it with `change=redraw`.
_target_: resweep.worlds.random_maze.RandomMaze
size: 10
walls: 0.3
layout: 0
per_run: false
redrawn: 0
slip: 0
failure_prob: 0
horizon: 1000 # a change can wall the agent in
suggests:
  before: 10000
  after: 5000
  unit: steps
  alpha: 1.0
  planning_steps: 50
