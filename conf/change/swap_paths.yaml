_target_: resweep.worlds.lock.SwapPaths
