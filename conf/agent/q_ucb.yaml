# RestartQ-UCB with no restarts.
defaults: [restart_q_ucb, _self_]
period: never
_search_:
  bonus: [0.01, 0.03, 0.1, 0.5]
  period: null
