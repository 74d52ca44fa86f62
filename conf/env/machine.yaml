_target_: resweep.worlds.machine.Machine
levels: 8
modes: 5
top_yield: 50
price: 30
income: 0
layout: 0
per_run: false
suggests:
  before: 3000
  after: 3000
  unit: steps
