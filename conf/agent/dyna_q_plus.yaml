defaults: [dyna_q, _self_]
_target_: resweep.agents.dyna.DynaQPlus
kappa: ${env.suggests.kappa}
_search_:
  epsilon: [0.01, 0.03, 0.3, 0.6]
  kappa: [1.0e-5, 3.0e-5, 1.0e-4, 1.0e-3]
  alpha: null
  planning_steps: null
