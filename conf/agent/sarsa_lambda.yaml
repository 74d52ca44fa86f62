_target_: resweep.agents.sarsa_lambda.SarsaLambda
alpha: 0.2
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
trace_decay: 0.8
cutoff: 1.0e-4
initial_value: 0
optimism: 1
_search_:
  alpha: [0.1, 0.2, 0.35, 0.5]
  epsilon: [0.003, 0.01, 0.03, 0.15]
