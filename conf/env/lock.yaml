# Mao and others (2021). Its changes are `lock_abrupt` and `lock_gradual`.
_target_: resweep.worlds.lock.Lock
length: 5
ends: [0.25, 1]
aim: 0.98
success: 0.98
suggests:
  before: 0
  after: 5000
  gamma: 0.95 # at 0.99 the sink would seem to pay more than either end
  rewards: mean
