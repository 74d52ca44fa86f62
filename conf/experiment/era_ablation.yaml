# @package _global_
# era_transfer with each part switched off in turn, on cases that it was designed on.
defaults: [families_tuning, _self_]
runs: 10
figure:
  title: era_transfer without each of its parts
stats:
  rank_by: online
  by: [case]
hydra:
  sweeper:
    params:
      agent: era_transfer
      agent.without: "[],[alarms],[recall],[sparsity],[caution],[error],[curiosity],[patrol],[unseen],[blocked],[locality],[loss],[siblings],[stages],[youth]"
cases:
  deep_sea: {runs: 60}
  noisy_maze:
    env: random_maze
    env.per_run: true
    env.size: 7
    env.horizon: 100
    env.slip: 0.1
    env.reward_noise: 0.15
    env.suggests: {share: 0.4, before: 3000, after: 12000}
    eval.every: 301
    change: none,sudden
  riverswim:
    env: riverswim
    change: none
    eval.every: 25
    runs: 50
  book_mazes:
    env: blocking_maze,shortcut_maze
    change: move_walls
  lake_rotated:
    env: gym
    change: swap_actions
    change.actions: [0, 1, 2, 3]
    eval.every: 25
    runs: 60
  mail:
    env: cycle,diagonal
    change: smaller_reward,new_destination
    schedule.before: 6000
    eval.every: 2
