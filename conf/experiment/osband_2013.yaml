# @package _global_
# Each bound is a regret of Osband's TabulaRL, give or take 3 standard errors of the difference:
# theirs, and 2.7 for ours (a standard deviation of 60 over 500 runs).
defaults:
  - override /env: riverswim
  - override /eval: none
schedule: {before: 500, after: 0}
eval: {every: 10}
runs: 500
cases:
  TabulaRL as it comes: &tabularl
    agent: psrl,ucbvi,ucrl2
    agent.reward_range: "[0,1]"
    agent.replan: episode
    agent.last_move: false
    agent.reward_model: normal
    agent.reward_prior: 1
    agent.prior_mean: 0
    agent.transition_prior: 6 # 1 for each state
    agent.form: osband
    agent.bonus: 1
    agent.radii: osband
    agent.successors: all
    agent.confidence: 1
  TabulaRL tuned:
    <<: *tabularl
    agent.transition_prior: 1
    agent.bonus: 0.1
    agent.confidence: 0.1
  the paper's prior:
    agent: psrl
    agent.reward_range: "[0,1]"
    agent.replan: episode
    agent.reward_prior: 1
    agent.transition_prior: 1
  our defaults:
    agent: psrl,ucbvi,ucrl2
figure:
  title: "Osband, Russo and Van Roy (2013): regret on RiverSwim"
  y: online_regret
claims:
  - claim: PSRL at its defaults has a regret under 135 after 500 episodes
    value: {where: {case: our defaults, agent: psrl}, of: online_regret, take: last}
    below: 135
  - claim: "unit-variance PSRL, Dirichlet 1/S: a regret near 102.7 after 100 episodes" # ± 4.7
    value: {where: {case: TabulaRL tuned, agent: psrl}, of: online_regret, span: [100, 100]}
    at_least: 86.4
    at_most: 119.0
  - claim: "unit-variance PSRL, Dirichlet 1/S: a regret near 124.4 after 500 episodes" # ± 4.2
    value: {where: {case: TabulaRL tuned, agent: psrl}, of: online_regret, span: [500, 500]}
    at_least: 109.4
    at_most: 139.4
  - claim: "unit-variance PSRL, Dirichlet 1: a regret near 148.7 after 100 episodes" # ± 5
    value: {where: {case: TabulaRL as it comes, agent: psrl}, of: online_regret, span: [100, 100]}
    at_least: 131.7
    at_most: 165.7
  - claim: "unit-variance PSRL, Dirichlet 1: a regret near 176 after 500 episodes" # ± 4.3
    value: {where: {case: TabulaRL as it comes, agent: psrl}, of: online_regret, span: [500, 500]}
    at_least: 160.8
    at_most: 191.2
  - claim: "UCBVI, c = 1: a regret near 221 after 100 episodes" # ± 4
    value: {where: {case: TabulaRL as it comes, agent: ucbvi}, of: online_regret, span: [100, 100]}
    at_least: 206.5
    at_most: 235.5
  - claim: "UCBVI, c = 1: a regret near 874 after 500 episodes" # ± 13
    value: {where: {case: TabulaRL as it comes, agent: ucbvi}, of: online_regret, span: [500, 500]}
    at_least: 834.2
    at_most: 913.8
  - claim: "UCBVI, c = 0.1: a regret near 58 after 100 episodes" # ± 3
    value: {where: {case: TabulaRL tuned, agent: ucbvi}, of: online_regret, span: [100, 100]}
    at_least: 45.9
    at_most: 70.1
  - claim: "UCBVI, c = 0.1: a regret near 80 after 500 episodes" # ± 3
    value: {where: {case: TabulaRL tuned, agent: ucbvi}, of: online_regret, span: [500, 500]}
    at_least: 67.9
    at_most: 92.1
  - claim: "UCRL2, c = 1: a regret near 337 after 100 episodes" # ± 3
    value: {where: {case: TabulaRL as it comes, agent: ucrl2}, of: online_regret, span: [100, 100]}
    at_least: 324.9
    at_most: 349.1
  - claim: "UCRL2, c = 1: a regret near 1,078 after 500 episodes" # ± 11
    value: {where: {case: TabulaRL as it comes, agent: ucrl2}, of: online_regret, span: [500, 500]}
    at_least: 1044.0
    at_most: 1112.0
  - claim: "UCRL2, c = 0.1: a regret near 49 after 100 episodes" # ± 1
    value: {where: {case: TabulaRL tuned, agent: ucrl2}, of: online_regret, span: [100, 100]}
    at_least: 40.4
    at_most: 57.6
  - claim: "UCRL2, c = 0.1: a regret near 83 after 500 episodes" # ± 1
    value: {where: {case: TabulaRL tuned, agent: ucrl2}, of: online_regret, span: [500, 500]}
    at_least: 74.4
    at_most: 91.6
