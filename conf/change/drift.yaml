_target_: resweep.worlds.timelines.Drift
to: ???
shape: linear
levels: 100
period: null
every: null
