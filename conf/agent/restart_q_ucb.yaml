# These suit any world. The paper's own options are in experiment/mao_2021.yaml.
_target_: resweep.agents.restart_q_ucb.RestartQUcb
period: 250
unit: steps_per_pair
max_tables: 10
first_stage: 1
bonus: 0.1
monotone: false
gamma: ${env.suggests.gamma}
max_reward: 0
optimism: 1.2
_search_:
  period: [10, 50, 250, never]
  bonus: [0, 0.1, 0.5]
  optimism: [0.5, 1, 1.5]
