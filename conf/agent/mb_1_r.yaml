_target_: resweep.agents.state_backups.StateBackups
where: random
planning_steps: ${env.suggests.planning_steps}
model_steps: 1
alpha: 0.2
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
initial_value: 0
optimism: 1
_search_:
  epsilon: [0.02, 0.05, 0.25, 0.5]
  optimism: [0, 0.25, 0.5, 0.75]
