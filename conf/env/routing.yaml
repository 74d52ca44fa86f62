_target_: resweep.worlds.routing.Routing
nodes: 40
links: 3
slowest: 20
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
