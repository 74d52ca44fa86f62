# LoCA (van Seijen and others, 2020; Wan and others, 2022), in YAML alone.
# Goal A loses most of its worth while the agent is kept in the one-way column beside it.
# An adaptive agent then turns to B from afar, without having been there since.
defaults:
  - override /env: maze
  - override /change: sequence

env:
  map: |
    BSSSSSSSSSSSSSSSSSSSSSSSS>A
    BSSSSSSSSSSSSSSSSSSSSSSSS>A
    BSSSSSSSSSSSSSSSSSSSSSSSS>A
    BSSSSSSSSSSSSSSSSSSSSSSSS>A
  goals: {A: 4, B: 2}
  starts: anywhere
  eval_starts: anywhere
  random_action: 0.25
  discount: 0.97
  horizon: 100

change:
  phases:
    - change: &task_b {name: reconfigure, env: {goals: {A: 1, B: 2}}}
      starts: [[0, 25], [1, 25], [2, 25], [3, 25]]
      reset: true
    - change: *task_b
      reset: true

schedule: {unit: steps, before: 100000, after: 50000}
eval: {every: 500}
runs: 10
figure: {y: goal_B}

hydra:
  sweeper:
    params:
      agent: dyna_q,prioritized_sweeping
