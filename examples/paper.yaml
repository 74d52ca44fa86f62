# Figures and a table for a two-column paper: `resweep examples/paper.yaml`. See docs/paper.md.
# RiverSwim's two actions trade places. Does forgetting, or detecting the change, pay?
defaults:
  - override /env: riverswim
  - _self_

schedule: {before: 200, after: 1200, unit: episodes}
eval: {every: 5}
runs: 30

cases:
  switching:
    change: switch
    change.among: [{name: swap_actions, actions: [0, 1]}, none]
    change.every: 200
  drifting:
    change: drift
    change.to: {name: swap_actions, actions: [0, 1]}

hydra:
  run:
    dir: outputs/paper
  sweeper:
    params:
      agent: psrl,ucrl2,detect_restart,rl_cd

# Both planners forget. No agent was tuned for this world.
agent_settings:
  psrl: {decay: 0.999}
  ucrl2: {window: 1000}

stats: {rank_by: online}

names:
  switching: Switching every 200 episodes
  drifting: Linear drift
  psrl: Discounted PSRL
  ucrl2: Sliding-window UCRL2
  detect_restart: UCBVI with restarts
  world 0: Original river
  world 1: Actions swapped
  weight of the drift: Weight of the drift
  episodes: Episodes
  agent: Agent
  online_regret: Online regret
  regret: Greedy regret
  detection_delay: Alarm delay

figure:
  y: online_regret
  y_log: true
  y_limits: [10, null]
  width: 6.75
  height: 2.5
  font_size: 8
  font: serif
  colours: {psrl: "#0072B2", ucrl2: "#D55E00", detect_restart: "#009E73", rl_cd: "#882255"}
  lines: {psrl: solid, ucrl2: dashed, detect_restart: dashdot, rl_cd: longdash}
  also: []
  caption: Online regret in RiverSwim as its two actions trade places

figures:
  greedy:
    y: regret
    only: {case: switching}
    width: 3.25
    height: 2.4
    window: 20
    x_limits: [0, 1000]
    caption: Regret of the greedy policy through the first four switches

table:
  measures: [online_regret, regret, detection_delay]
  caption: Regret after the first 200 episodes, and the delay of an alarm in episodes
