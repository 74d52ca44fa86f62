_target_: resweep.agents.ucbvi.Ucbvi
bonus: 0.5
value_bonus: 0.05
form: practical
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
  bonus: [0.03, 0.2, 0.5, 1]
  value_bonus: [0.02, 0.1, 0.5, 2]
