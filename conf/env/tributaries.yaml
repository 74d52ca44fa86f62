_target_: resweep.worlds.tributaries.Tributaries
branches: 3
length: 4
prize: 1
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
  rewards: mean
