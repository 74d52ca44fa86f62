# Jumps at random times, in random order, among two redrawings and the original.
defaults: [switch, _self_]
among: [sudden, {name: sudden, draw: 2}, none]
hazard: ${env.suggests.hazard}
order: random
