# @package _global_
# LoCA regret is 100,000 times the share of the last phase's evaluations that miss goal B.
hydra:
  sweeper:
    params:
      env: loca
      agent: mb_vi,mb_su,sarsa_lambda,optimistic_q
      agent.initial_value: 4
      agent.optimism: 0
      eval.every: 500
env:
  random_action: 0
  eval_starts: [[0, 11], [0, 12], [0, 13], [0, 14], [0, 15], [1, 11], [1, 12], [1, 13], [1, 14], [1, 15],
                [2, 11], [2, 12], [2, 13], [2, 14], [2, 15], [3, 11], [3, 12], [3, 13], [3, 14], [3, 15]]
cases:
  after_task_a:
    change: loca_phases
    change.phases.0.length: 50000
    schedule.before: 1000000
    schedule.after: 100000
  from_scratch:
    change: reconfigure
    change.env: {goals: {A: 1, B: 2}}
    schedule.before: 0
    schedule.after: 100000
runs: 5
agent_settings:
  sarsa_lambda: {alpha: 0.05, trace_decay: 0.95}
  optimistic_q: {alpha: 0.2}
names:
  after_task_a: After the first two phases
  from_scratch: From scratch
  world 1: A pays 1; training starts beside it
  world 2: A pays 1; training starts anywhere
figure:
  title: "LoCA (2020): how soon each agent turns to the better goal"
  y: goal_B
  since: 0
claims:
  - claim: after task A, MB-VI always goes to B, and so has no regret
    value: {where: {case: after_task_a, agent: mb_vi}, of: goal_B, span: [500, 100000]}
    at_least: 0.999
  - claim: after task A, MB-VI has less regret than MB-SU
    value: {where: {case: after_task_a, agent: mb_vi}, of: goal_B, span: [500, 100000]}
    minus: {where: {case: after_task_a, agent: mb_su}}
    above: 0
  - claim: after task A, MB-SU has less regret than Sarsa(lambda)
    value: {where: {case: after_task_a, agent: mb_su}, of: goal_B, span: [500, 100000]}
    minus: {where: {case: after_task_a, agent: sarsa_lambda}}
    above: 0
  - claim: after task A, Sarsa(lambda) has less regret than Q-learning
    value: {where: {case: after_task_a, agent: sarsa_lambda}, of: goal_B, span: [500, 100000]}
    minus: {where: {case: after_task_a, agent: optimistic_q}}
    above: 0
  - claim: from scratch, MB-VI has less regret than MB-SU
    value: {where: {case: from_scratch, agent: mb_vi}, of: goal_B, span: [500, 100000]}
    minus: {where: {case: from_scratch, agent: mb_su}}
    above: 0
  - claim: from scratch, MB-SU has less regret than Sarsa(lambda)
    value: {where: {case: from_scratch, agent: mb_su}, of: goal_B, span: [500, 100000]}
    minus: {where: {case: from_scratch, agent: sarsa_lambda}}
    above: 0
  - claim: from scratch, Sarsa(lambda) has less regret than Q-learning
    value: {where: {case: from_scratch, agent: sarsa_lambda}, of: goal_B, span: [500, 100000]}
    minus: {where: {case: from_scratch, agent: optimistic_q}}
    above: 0
