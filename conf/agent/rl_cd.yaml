_target_: resweep.agents.rl_cd.RlCd
max_count: 10
rho: 0.1
omega: 0.5
par: 0.5
min_quality: -0.1
max_models: 8
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
theta: 1.0e-4
planning_steps: ${env.suggests.planning_steps}
initial_value: 0
optimism: 1
_search_:
  epsilon: [0.01, 0.025, 0.15, 0.3]
  optimism: [0.5, 0.8]
  initial_value: [0.2, 1]
