# Osband's episodes last 20 steps for 6 states, and longer in proportion. Strehl's last 5,000.
_target_: resweep.worlds.riverswim.RiverSwim
length: 6
version: osband
suggests:
  before: 500
  after: 500
  alpha: 0.1
  kappa: 1.0e-3
  rewards: mean
