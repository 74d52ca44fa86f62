_target_: resweep.worlds.battery.Battery
hours: 12
capacity: 3
top_price: 100
efficiency: 0.9
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
