# @package _global_
# The families that are only reported. Tune nothing on them, and choose no design by them.
# A run lasts two stays before the change and eight after it. See docs/families.md.
cases:
  pricing:
    env: pricing
    env.per_run: true
    env.suggests: {share: 1, stay: 500, hazard: 0.002, before: 1000, after: 4000}
    eval.every: 107
    change: &kinds none,sudden,gradual,switch_fixed,switch_random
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
