# The name that mb_1_c had in 2020.
defaults: [mb_1_c, _self_]
