# Arrays as pymdptoolbox holds them. It needs `file`.
_target_: resweep.worlds.table_file.TableFile
file: null
absorbing_ends: true
discount: null # the file's, or else 0.95
horizon: null # as long as the discount leaves anything to earn
suggests:
  before: 100
  after: 100
  alpha: 0.1
  rewards: mean
