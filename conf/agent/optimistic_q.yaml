_target_: resweep.agents.optimistic_q.OptimisticQ
alpha: 0.5
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
initial_value: 0
optimism: 1
_search_:
  alpha: [0.35, 0.5, 0.7, 1]
  epsilon: [0, 0.001, 0.01, 0.1]
