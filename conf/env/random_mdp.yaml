_target_: resweep.worlds.random_mdp.RandomMdp
states: 20
actions: 3
successors: 3
paying: 0.3
rewards: exact
reward_scale: 1
reward_offset: 0
layout: 0
per_run: false
horizon: 20
suggests:
  before: 300
  after: 300
