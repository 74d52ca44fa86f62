# Name another agent with `agent.inner=NAME`, or `'agent.inner={name:NAME,option:value}'`.
_target_: resweep.agents.detect_restart.DetectRestart
inner: {name: ucbvi}
hazard: 1.0e-6
_search_:
  hazard: [1.0e-14, 1.0e-10, 1.0e-6, 1.0e-4]
  inner: [{bonus: 0.02, decay: 0.9995}, {bonus: 0.1}, {bonus: 0.3, decay: 0.9995}, {bonus: 1}]
