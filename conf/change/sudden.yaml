# One of the benchmark's kinds of change: the env's suggested share is drawn again, once.
defaults: [redraw, _self_]
share: ${env.suggests.share}
