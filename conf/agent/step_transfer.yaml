defaults: [old_model, _self_]
_target_: resweep.agents.step_transfer.StepTransfer
carry_weight: 20
failure_limit: 2
failures: in_a_row
copy_on: arrival
_search_:
  epsilon: [0.1, 0.4, 0.7]
  alpha: [0.5]
  planning_steps: [10, 50]
  carry_weight: [1, 20]
  failure_limit: [1, 2, 4]
