# It needs `among`, and either `every` or `hazard`.
_target_: resweep.worlds.timelines.Switch
among: ???
every: null
hazard: null
order: cycle
