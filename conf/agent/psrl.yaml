_target_: resweep.agents.psrl.Psrl
transition_prior: 0.5
reward_prior: 0.3
prior_mean: 1
reward_model: normal_gamma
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
  reward_prior: [0.0003, 0.003, 0.03, 0.3]
  hope: [10, 100, 1000, 10000]
