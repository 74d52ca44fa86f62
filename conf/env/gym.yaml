# Any Gymnasium environment that publishes its outcome table.
_target_: resweep.worlds.gym_env.Gym
id: FrozenLake-v1
kwargs: {}
failure_prob: 0
horizon: null
suggests:
  before: 1000
  after: 1000
  gamma: as_judged or 0.99
  kappa: 1.0e-5
  rewards: mean # outcomes may share a next state and differ in reward
