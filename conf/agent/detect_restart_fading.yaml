# Restarts, and between them a model that fades. With one model that is never replaced,
# rl_cd is optimistic prioritized sweeping that forgets at the rate 1 / (max_count + 1).
defaults: [detect_restart, _self_]
inner: {name: rl_cd, max_models: 1, par: 0, min_quality: -1}
_search_:
  inner.epsilon: [0, 0.01, 0.15, 0.4]
  inner.optimism: [0.25, 0.75]
  inner.max_count: [30, 100]
  hazard: null
  inner: null
