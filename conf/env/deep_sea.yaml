_target_: resweep.worlds.deep_sea.DeepSea
size: 10
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
