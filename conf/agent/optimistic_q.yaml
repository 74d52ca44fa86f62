_target_: resweep.agents.optimistic_q.OptimisticQ
alpha: 0.5
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
initial_value: 0
optimism: 1
