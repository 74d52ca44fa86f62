# @package _global_
hydra:
  sweeper:
    params:
      env: lock
      agent: restart_q_ucb
      agent.period: 1000,700,never
      eval: none
      eval.every: 50
cases:
  abrupt:
    change: lock_abrupt
  abrupt_offset: # each swap comes halfway between two of the restarts at 1,000
    change: lock_abrupt
    schedule.before: 500
    schedule.after: 4500
  gradual:
    change: lock_gradual
runs: 200
agent_settings:
  restart_q_ucb: # the paper's
    unit: episodes
    first_stage: null
    bonus: 0.25 # 0.05 H
    monotone: true
    max_reward: 1
    optimism: 0
names:
  abrupt: Abrupt
  abrupt_offset: Abrupt, with the swaps 500 later
  gradual: Gradual
  world 0: The original lock
  world 1: The ends swapped
figure:
  title: "Mao and others (2021): restarts help when they come with the changes"
  y: online_regret
claims:
  - claim: on the abrupt lock, restarts earn 1.30 to 1.42 times as much as none
    value: {where: {case: abrupt, agent.period: 1000}, of: reward, take: last}
    over: {where: {case: abrupt, agent.period: never}}
    at_least: 1.30
    at_most: 1.42
  - claim: restarts every 700 episodes earn under 0.9 of those in step with the swaps
    value: {where: {case: abrupt, agent.period: 700}, of: reward, take: last}
    over: {where: {case: abrupt, agent.period: 1000}}
    below: 0.9
  - claim: restarts halfway between the swaps earn under 0.9 of those in step with them
    value: {where: {case: abrupt_offset, agent.period: 1000}, of: reward, take: last}
    over: {where: {case: abrupt, agent.period: 1000}}
    below: 0.9
  - claim: on the gradual lock, restarts earn less than none, unlike in the paper
    value: {where: {case: gradual, agent.period: 1000}, of: reward, take: last}
    over: {where: {case: gradual, agent.period: never}}
    below: 1
