# LoCA, as in Wan and others (2022). `env.random_action=0` gives van Seijen and others' (2020).
# Their T1 is A, and T2 is B. From the column beside A there is no way back.
defaults: [maze, _self_]
map: |
  BSSSSSSSSSSSSSSSSSSSSSSSS>A
  BSSSSSSSSSSSSSSSSSSSSSSSS>A
  BSSSSSSSSSSSSSSSSSSSSSSSS>A
  BSSSSSSSSSSSSSSSSSSSSSSSS>A
goals: {A: 4, B: 2}
starts: anywhere
eval_starts: anywhere
random_action: 0.25
discount: 0.97
horizon: 100
suggests:
  before: 100000
  after: 50000
  unit: steps
