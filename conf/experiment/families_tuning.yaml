# @package _global_
# The families that agents may be tuned on.
# A run lasts two stays before the change and eight after it. See docs/families.md.
cases:
  gaussian_bandit:
    env: bandit
    env.per_run: true
    env.reward_scale: 100
    env.suggests: {share: 0.7, stay: 500, hazard: 0.002, before: 1000, after: 4000}
    eval.every: 107
    change: &kinds none,sudden,gradual,switch_fixed,switch_random
  coin_contexts:
    env: bandit
    env.per_run: true
    env.contexts: 5
    env.arms: 4
    env.rewards: coin
    env.reward_scale: 0.001
    env.suggests: {share: 0.5, stay: 800, hazard: 0.00125, before: 1600, after: 6400}
    eval.every: 169
    change: *kinds
  sparse_mdp:
    env: random_mdp
    env.per_run: true
    env.successors: 2
    env.paying: 0.15
    env.suggests: {share: 0.3, stay: 50, hazard: 0.02, before: 100, after: 400}
    eval.every: 11
    change: *kinds
  noisy_mdp:
    env: random_mdp
    env.per_run: true
    env.states: 200
    env.actions: 2
    env.paying: 1
    env.rewards: gaussian
    env.reward_scale: 2
    env.reward_offset: -20
    env.suggests: {share: 0.5, stay: 160, hazard: 0.00625, before: 320, after: 1280}
    eval.every: 37
    change: *kinds
  drawn_maze:
    env: random_maze
    env.per_run: true
    env.horizon: 200
    env.suggests: {share: 0.5, stay: 1250, hazard: 0.0008, before: 2500, after: 10000}
    eval.every: 263
    change: *kinds
  pit_grid:
    env: pit_grid
    env.per_run: true
    env.reward_noise: 0.5
    env.suggests: {share: 0.7, stay: 125, hazard: 0.008, before: 250, after: 1000}
    eval.every: 26
    change: *kinds
  deep_sea:
    env: deep_sea
    env.per_run: true
    env.suggests: {share: 0.5, stay: 125, hazard: 0.008, before: 250, after: 1000}
    eval.every: 26
    change: *kinds
  pricing:
    env: pricing
    env.per_run: true
    env.suggests: {share: 1, stay: 500, hazard: 0.002, before: 1000, after: 4000}
    eval.every: 107
    change: *kinds
  inventory:
    env: inventory
    env.per_run: true
    env.suggests: {share: 1, stay: 1000, hazard: 0.001, before: 2000, after: 8000}
    eval.every: 211
    change: *kinds
  queues:
    env: queues
    env.per_run: true
    env.suggests: {share: 1, stay: 80, hazard: 0.0125, before: 160, after: 640}
    eval.every: 17
    change: *kinds
  machine:
    env: machine
    env.per_run: true
    env.income: 500
    env.reward_noise: 15
    env.suggests: {share: 1, stay: 800, hazard: 0.00125, before: 1600, after: 6400}
    eval.every: 169
    change: *kinds
  routing:
    env: routing
    env.per_run: true
    env.reward_noise: 1
    env.horizon: 15
    env.suggests: {share: 0.7, stay: 160, hazard: 0.00625, before: 320, after: 1280}
    eval.every: 37
    change: *kinds
  tributaries:
    env: tributaries
    env.per_run: true
    env.prize: 0.0001
    env.suggests: {share: 1, stay: 50, hazard: 0.02, before: 100, after: 400}
    eval.every: 11
    change: *kinds
  key_door:
    env: key_door
    env.per_run: true
    env.goal_reward: 50
    env.suggests: {share: 0.6, stay: 1250, hazard: 0.0008, before: 2500, after: 10000}
    eval.every: 263
    change: *kinds
