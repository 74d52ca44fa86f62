_target_: resweep.worlds.timelines.Wander
every: 10
size: 0.01
