# Over the phase, each of the lock's first actions comes to lead to the other's path.
defaults: [drift, _self_]
to: swap_paths
