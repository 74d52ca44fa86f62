# @package _global_
hydra:
  sweeper:
    params:
      env: lock
      change: lock_abrupt,lock_gradual
      agent: restart_q_ucb
      agent.period: 1000,700,1500,null # in step with the abrupt changes, twice out of step, and never
      eval: none
      eval.every: 50
runs: 200
agent_settings:
  restart_q_ucb: # the paper's; its bonus is 0.05 H / sqrt(n)
    {unit: episodes, first_stage: null, bonus: 0.25, monotone: true, max_reward: 1, optimism: 0}
figure:
  title: "Mao and others (2021): restarts on the combination lock"
  y: reward
claims:
  - claim: on the abrupt lock, restarts earn 1.30 to 1.42 times as much as none (the paper has 1.36)
    value: {where: {change: lock_abrupt, agent.period: 1000}, of: reward, take: last}
    over: {where: {change: lock_abrupt, agent.period: null}}
    at_least: 1.30
    at_most: 1.42
