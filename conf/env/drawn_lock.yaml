_target_: resweep.worlds.drawn_lock.DrawnLock
length: 8
ends: [1, 0.25]
aim: 1
success: 0.98
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
