_target_: resweep.agents.sweeping.PrioritizedSweeping
alpha: ${env.suggests.alpha}
epsilon: ${env.suggests.epsilon}
gamma: ${env.suggests.gamma}
theta: ${env.suggests.theta}
planning_steps: ${env.suggests.planning_steps}
rewards: ${env.suggests.rewards}
model: auto
# Files that build on this one inherit these lists, and replace those that they name.
_search_:
  epsilon: [0.03, 0.1, 0.4, 0.7]
  alpha: [0.5, 1.0]
  planning_steps: [10, 50, 200]
