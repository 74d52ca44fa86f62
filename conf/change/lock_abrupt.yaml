# The lock's ends trade their rewards, again and again.
defaults: [switch, _self_]
among: [none, swap_ends]
every: 1000
