_target_: resweep.worlds.lock.SwapEnds
