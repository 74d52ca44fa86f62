# The root of every config. docs/config.md describes each key.
defaults:
  - _self_
  - env: diagonal
  - change: none
  - agent: step_transfer
  - eval: exact
  - experiment: null

# Each env may suggest other values; the schedule and the agents read them from here.
env:
  suggests:
    before: 500
    after: 500
    unit: episodes
    alpha: 0.5
    epsilon: 0.1
    gamma: as_judged
    theta: 1.0e-4
    planning_steps: 10
    kappa: 1.0e-4
    rewards: auto
    share: 0.3
    stay: 100
    hazard: 0.01

schedule:
  before: ${env.suggests.before}
  after: ${env.suggests.after}
  unit: ${env.suggests.unit}

runs: 100
seed: 0

workers: null
jobs: null
compile: true
plot: true
cache_dir: outputs/cache

stats:
  baseline: fresh_start
  threshold: 0.95
  rank_by: greedy
  parts: {}
  by: []

figure:
  title: null
  y: auto
  x: null
  since: null
  worlds: none
  aligned: false
  window: null
  also: null
  colours:
    step_transfer: 0
    old_model: 1
    path_transfer: 2
    fresh_start: 3
    dyna_q: 4
    dyna_q_plus: 5
    prioritized_sweeping: 6
    auto_transfer: 7

figures: {}
table: {}
names: {}

measures: {}
claims: []
cases: {}
agent_settings: {}
tuned_for: {}

tune:
  seed: 1000
  runs: null
  recheck: []

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: ${hydra.run.dir}
