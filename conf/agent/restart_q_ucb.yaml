# These suit any world. The paper's own options are in experiment/mao_2021.yaml.
_target_: resweep.agents.restart_q_ucb.RestartQUcb
period: 250
unit: steps_per_pair
max_tables: 10
first_stage: 1
bonus: 0.25
monotone: false
gamma: ${env.suggests.gamma}
max_reward: 0
optimism: 1.5
