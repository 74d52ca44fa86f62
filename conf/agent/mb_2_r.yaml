defaults: [mb_1_r, _self_]
model_steps: 2
