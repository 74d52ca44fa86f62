_target_: resweep.worlds.queues.Queues
queues: 3
capacity: 5
arrival: 0.7
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
