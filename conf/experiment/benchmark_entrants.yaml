# @package _global_
# The agents that are tuned for the benchmark, and the options that their `_search_` leaves fixed.
# docs/families.md says how these were chosen.
hydra:
  sweeper:
    params:
      agent: era_transfer,psrl,discounted_psrl,ucbvi,discounted_ucbvi,ucrl2,sliding_window_ucrl2,q_ucb,restart_q_ucb,detect_restart,detect_restart_fading,rl_cd,sarsa_lambda,optimistic_q,mb_1_r,dyna_q_plus,surprise,auto_transfer

agent_settings:
  psrl: {gamma: 0.9, stages: 0, budget: 30, transition_prior: 0.003, prior_mean: 0.5}
  discounted_psrl: {gamma: 0.9, stages: 0, budget: 30, transition_prior: 0.001, reward_prior: 0.001, prior_mean: 0.5}
  ucbvi: {gamma: 0.9, stages: 0, budget: 100, hope: 200}
  discounted_ucbvi: {gamma: 0.9, stages: 0, budget: 30, hope: 500, value_bonus: 0}
  ucrl2: {gamma: 0.85, stages: 0, budget: 30}
  sliding_window_ucrl2: {gamma: 0.85, stages: 0, budget: 30}
  q_ucb: {gamma: 0.9, max_reward: 0.01}
  restart_q_ucb: {gamma: 0.9, max_reward: 0.01}
  detect_restart:
    inner: {gamma: 0.9, stages: 0, budget: 100, hope: 500, value_bonus: 0}
  detect_restart_fading:
    hazard: 1.0e-6
    inner: {gamma: 0.95, planning_steps: 5, theta: 1.0e-7, optimism: 0.75}
  rl_cd: {gamma: 0.95, planning_steps: 5, theta: 1.0e-7, max_count: 12, rho: 0.03, omega: 0.9, par: 0.5}
  sarsa_lambda: {gamma: 0.8, optimism: 0.5, initial_value: 0.1, trace_decay: 0.7}
  optimistic_q: {gamma: 0.8, optimism: 0.5, initial_value: 0.3}
  mb_1_r: {gamma: 0.95, planning_steps: 30, alpha: 0.3, initial_value: 0.1}
  dyna_q_plus: {gamma: 0.95, planning_steps: 20, alpha: 0.4, rewards: auto}
  surprise: {gamma: 0.9, planning_steps: 10, alpha: 1.0, theta: 1.0e-8, prior: 1, rewards: mean}
  auto_transfer: {gamma: 0.95, planning_steps: 200, tolerance: 0.01, alarm_evidence: 10, daring_at_first: 0, daring_share: 0}
