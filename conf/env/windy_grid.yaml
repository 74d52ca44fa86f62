_target_: resweep.worlds.windy_grid.WindyGrid
rows: 7
columns: 8
strongest: 1
gusts: 0.2
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
