# @package _global_
hydra:
  sweeper:
    params:
      env: loca
      change: loca_phases
      agent: mb_1_r,mb_1_c,mb_2_r,sarsa_lambda
      agent.initial_value: 8
      agent.optimism: 0
      agent.planning_steps: 1
      eval.every: 500
runs: 10
agent_settings:
  sarsa_lambda: {alpha: 0.03, trace_decay: 0.95}
names:
  loca_phases: ""
  world 0: A pays 4
  world 1: A pays 1; training starts beside it
  world 2: A pays 1; training starts anywhere
figure:
  title: "LoCA (2022): only backups at random states adapt from afar"
  since: -100000
claims:
  - claim: at the end of the first phase, both one-step models have 0.95 of the optimum or more
    value: {where: {agent.model_steps: 1}, phase: 0, span: [90001, 100000]}
    at_least: 0.95
  - claim: by the end of the second, backups at random states have 0.95 of the new optimum or more
    value: {where: {agent: mb_1_r}, phase: 1, span: [40001, 50000]}
    at_least: 0.95
  - claim: backups at the current state have 0.40 to 0.65 of it
    value: {where: {agent: mb_1_c}, phase: 1, span: [40001, 50000]}
    at_least: 0.40
    at_most: 0.65
  - claim: the two-step model has 0.45 to 0.70 of it
    value: {where: {agent: mb_2_r}, phase: 1, span: [40001, 50000]}
    at_least: 0.45
    at_most: 0.70
  - claim: Sarsa(lambda) has under 0.85 of it
    value: {where: {agent: sarsa_lambda}, phase: 1, span: [40001, 50000]}
    below: 0.85
  - claim: by the end of the third, backups at the current state have 0.95 of it or more
    value: {where: {agent: mb_1_c}, phase: 2, span: [40001, 50000]}
    at_least: 0.95
