_target_: resweep.agents.optimistic_q.OptimisticQ
alpha: 0.5
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
initial_value: 0
optimism: 1
_search_:
  alpha: [0.1, 0.3, 0.6, 1]
  epsilon: [0.02, 0.1, 0.3]
  optimism: [0, 1, 1.5]
