_target_: resweep.agents.sarsa_lambda.SarsaLambda
alpha: 0.2
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
trace_decay: 0.8
cutoff: 1.0e-4
initial_value: 0
optimism: 1
_search_:
  alpha: [0.2, 0.35, 0.5, 0.7]
  epsilon: [0, 0.001, 0.01, 0.1]
