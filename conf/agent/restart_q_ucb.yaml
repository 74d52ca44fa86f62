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
  period: [25, 50, 100, 250]
  optimism: [0.25, 0.5, 0.75, 1.25]
