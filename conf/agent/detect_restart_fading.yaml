# Restarts, and between them a model that fades. With one model that is never replaced,
# rl_cd is optimistic prioritized sweeping that forgets at the rate 1 / (max_count + 1).
defaults: [detect_restart, _self_]
inner: {name: rl_cd, max_models: 1, par: 0, min_quality: -1}
_search_:
  inner.epsilon: [0.01, 0.03, 0.15, 0.3]
  inner.initial_value: [0.1, 1]
  inner.max_count: [10, 30]
  hazard: null
  inner: null
