defaults: [mb_1_r, _self_]
where: all
planning_steps: 5
