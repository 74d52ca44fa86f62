_target_: resweep.worlds.pricing.Pricing
prices: 12
top_price: 1200
markets: 1
spread: 0.06
layout: 0
per_run: false
suggests:
  before: 1000
  after: 1000
  alpha: 0.1
  rewards: mean
