_target_: resweep.worlds.inventory.Inventory
capacity: 8
customers: 6
price: 10
holding_cost: 3
layout: 0
per_run: false
suggests:
  before: 3000
  after: 3000
  unit: steps
  rewards: mean
