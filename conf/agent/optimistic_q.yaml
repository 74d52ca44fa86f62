_target_: resweep.agents.optimistic_q.OptimisticQ
alpha: ${env.suggests.alpha}
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
initial_value: 0
optimism: 1
