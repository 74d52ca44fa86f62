# Name another agent with `agent.inner=NAME`, or `'agent.inner={name:NAME,option:value}'`.
_target_: resweep.agents.detect_restart.DetectRestart
inner: {name: ucbvi}
hazard: 1.0e-6
_search_:
  hazard: [1.0e-8, 1.0e-6, 1.0e-4, 1.0e-3]
  inner: [{bonus: 0}, {bonus: 0.03}, {bonus: 1}, {bonus: 3}]
