_target_: resweep.agents.ucrl2.Ucrl2
confidence: 0.03
delta: 0.05
widening: 0
radii: jaksch
successors: seen
decay: 1
window: null
reward_range: null
hope: 500
gamma: ${env.suggests.gamma}
stages: 50
replan: auto
budget: 300
last_move: true
_search_:
  confidence: [3.0e-4, 0.01, 0.1, 0.5]
  hope: [0, 10, 200, 2000]
