_target_: resweep.worlds.random_mdp.Bandit
arms: 10
contexts: 1
rewards: gaussian
reward_scale: 1
reward_offset: 0
layout: 0
per_run: false
suggests:
  before: 1000
  after: 1000
  alpha: 0.1
