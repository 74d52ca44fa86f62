# The world of `sudden` and the original take turns.
defaults: [switch, _self_]
among: [sudden, none]
every: ${env.suggests.stay}
