# For `env=loca`. Goal A loses most of its worth while the agent is kept in the column beside it.
# An adaptive agent then turns to B from afar, without having been there since.
defaults: [sequence, _self_]
phases:
  - change: &task_b {name: reconfigure, env: {goals: {A: 1, B: 2}}}
    starts: [[0, 25], [1, 25], [2, 25], [3, 25]]
    reset: true
  - change: *task_b
    reset: true
