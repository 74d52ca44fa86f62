_target_: resweep.agents.optimistic_q.OptimisticQ
alpha: 0.5
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
initial_value: 0
optimism: 1
_search_:
  alpha: [0.2, 0.35, 0.5, 0.7]
  epsilon: [0.003, 0.01, 0.03, 0.15]
