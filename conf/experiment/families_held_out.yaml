# @package _global_
# The families that are only reported. Tune nothing on them, and choose no design by them.
# A run lasts two stays before the change and eight after it. See docs/families.md.
cases:
  coin_losses:
    env: bandit
    env.per_run: true
    env.arms: 20
    env.rewards: coin
    env.reward_scale: -5
    env.suggests: {share: 0.7, stay: 625, hazard: 0.0016, before: 1250, after: 5000}
    eval.every: 131
    change: &kinds none,sudden,gradual,switch_fixed,switch_random
  decision_tree:
    env: decision_tree
    env.per_run: true
    env.prize: 2000
    env.suggests: {share: 0.7, stay: 250, hazard: 0.004, before: 500, after: 2000}
    eval.every: 53
    change: *kinds
  battery:
    env: battery
    env.per_run: true
    env.reward_noise: 10
    env.suggests: {share: 0.4, stay: 100, hazard: 0.01, before: 200, after: 800}
    eval.every: 21
    change: *kinds
  sysadmin:
    env: sysadmin
    env.per_run: true
    env.top_worth: 0.02
    env.reward_noise: 0.002
    env.suggests: {share: 0.75, stay: 50, hazard: 0.02, before: 100, after: 400}
    eval.every: 11
    change: *kinds
  windy_grid:
    env: windy_grid
    env.per_run: true
    env.suggests: {share: 1, stay: 80, hazard: 0.0125, before: 160, after: 640}
    eval.every: 17
    change: *kinds
  pursuit:
    env: pursuit
    env.per_run: true
    env.goal_reward: 10
    env.suggests: {share: 1, stay: 2500, hazard: 0.0004, before: 5000, after: 20000}
    eval.every: 527
    change: *kinds
  drawn_lock:
    env: drawn_lock
    env.per_run: true
    env.suggests: {share: 0.5, stay: 125, hazard: 0.008, before: 250, after: 1000}
    eval.every: 26
    change: *kinds
