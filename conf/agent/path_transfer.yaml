defaults: [old_model, _self_]
_target_: resweep.agents.path_transfer.PathTransfer
carry_weight: 20
_search_:
  epsilon: [0.1, 0.4, 0.7]
  planning_steps: [10, 50]
  carry_weight: [1, 5, 20]
