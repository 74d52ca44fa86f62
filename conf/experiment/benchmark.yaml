# @package _global_
# Every agent on every case. docs/families.md says how the settings were chosen.
defaults:
  - benchmark_tuning
  - benchmark_held_out
  - families_tuning
  - families_held_out
  - benchmark_rivals
  - _self_
runs: 10
figure:
  title: The adaptation benchmark
  also: []
hydra:
  sweeper:
    params:
      agent: era_transfer,psrl,discounted_psrl,ucbvi,discounted_ucbvi,ucrl2,sliding_window_ucrl2,q_ucb,restart_q_ucb,detect_restart,detect_restart_fading,rl_cd,sarsa_lambda,optimistic_q,mb_1_r,dyna_q_plus,surprise,auto_transfer,step_transfer,path_transfer,fresh_start,old_model,old_model_unlimited,dyna_q,frozen

stats:
  parts:
    families_held_out: [coin_losses, decision_tree, battery, sysadmin, windy_grid, pursuit, drawn_lock]
    families_tuning:
      [gaussian_bandit, coin_contexts, sparse_mdp, noisy_mdp, drawn_maze, pit_grid, deep_sea,
       pricing, inventory, queues, machine, routing, tributaries, key_door]
    benchmark_held_out:
      [mail_and_back, mail_two_destinations, mail_swapped, blocking_and_back, slippery_blocking, moved_goal,
       costly_shortcut, slippery_cliff, large_random_mazes, large_lake_holes, lake_swapped, taxi_swapped,
       still_slippery_maze, still_cliff]
    benchmark_tuning:
      [paper, each_package, short_training, noisy_mail, blocking, shortcut, late_shortcut, lake_hole,
       lake_rotated, cliff, small_random_mazes, still_mail, still_lake]
  by: [case, change]

# These agents were tuned for the greedy policy on benchmark_tuning alone, and have one setting.
# Options that are not named here follow each world's suggestions.
agent_settings:
  step_transfer: {alpha: 0.5, epsilon: 0.4, planning_steps: 10, theta: 1.0e-3, carry_weight: 1, failure_limit: 4}
  path_transfer: {alpha: 0.5, epsilon: 0.4, planning_steps: 10, theta: 1.0e-5, carry_weight: 1}
  fresh_start: {alpha: 1.0, epsilon: 0.1, planning_steps: 10, theta: 1.0e-3}
  old_model: {epsilon: 0.7, planning_steps: 50}
  old_model_unlimited: {epsilon: 0.7, gamma: 0.99, planning_steps: "${env.suggests.most_backups}"}
  dyna_q: {epsilon: 0.4, planning_steps: 10}
  frozen: {epsilon: 0.7, planning_steps: 50}

# Under noise old_model_unlimited's queue seldom empties, so the families limit its backups in a step.
env:
  suggests: {most_backups: 1000000}
cases:
  gaussian_bandit: &limited {env.suggests.most_backups: 50}
  coin_contexts: *limited
  sparse_mdp: *limited
  noisy_mdp: *limited
  drawn_maze: *limited
  pit_grid: *limited
  deep_sea: *limited
  pricing: *limited
  inventory: *limited
  queues: *limited
  machine: *limited
  routing: *limited
  tributaries: *limited
  key_door: *limited
  coin_losses: *limited
  decision_tree: *limited
  battery: *limited
  sysadmin: *limited
  windy_grid: *limited
  pursuit: *limited
  drawn_lock: *limited
