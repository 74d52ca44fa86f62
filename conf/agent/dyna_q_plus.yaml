defaults: [dyna_q, _self_]
_target_: resweep.agents.dyna.DynaQPlus
kappa: ${env.suggests.kappa}
_search_:
  epsilon: [0.1, 0.2]
  kappa: [1.0e-5, 1.0e-4, 1.0e-3, 1.0e-2]
