# @package _global_
# What `resweep tune` chooses the benchmark's settings on: the tuning families, and cheap forms of
# some cases of benchmark_tuning. Its winners are in benchmark_rivals.yaml.
defaults: [families_tuning, benchmark_entrants, _self_]
runs: 10
tune:
  runs: 4
cases:
  book_mazes:
    env: blocking_maze,shortcut_maze
    change: move_walls
  lake_hole:
    env: gym
    change: gym_arguments
    change.kwargs: {desc: [SFFF, FFFH, FHFH, HFFG]}
    eval.every: 25
  cliff:
    env: cliff
    change: move_walls
    eval.every: 3
  short_training:
    env: diagonal
    change: new_destination
    schedule.before: 1000
    eval.every: 10
