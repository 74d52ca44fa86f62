# A maze of your own. It needs `map` or `map_file`.
_target_: resweep.worlds.maze.Maze
map: null
map_file: null
moved_map: null
legend: {}
goals: {G: 1}
pit_reward: -1
pit_ends: true
step_cost: 0
slip: 0
scale: 1
discount: 0.95
failure_prob: 0
horizon: null
suggests:
  before: 100
  after: 100
