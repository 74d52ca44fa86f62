defaults: [mb_1_r, _self_]
where: current
planning_steps: 1
