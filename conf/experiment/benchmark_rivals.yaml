# @package _global_
# The winners of `resweep tune experiment=benchmark_search`, with stats.rank_by=online and greedy.
defaults: [benchmark_entrants, _self_]
tuned_for:
  online:
    era_transfer: {bonus: 0.75, curiosity: 0.11, patrol: 0.002}
    psrl: {reward_prior: 0.03, hope: 500}
    discounted_psrl: {decay: 0.99995, prior_mean: 0}
    ucbvi: {bonus: 0.2, value_bonus: 0.1}
    discounted_ucbvi: {bonus: 0.01, decay: 0.998}
    ucrl2: {confidence: 0.01, hope: 0}
    sliding_window_ucrl2: {confidence: 0.003, hope: 1000, window: 30000}
    q_ucb: {optimism: 0.75, bonus: 0.1}
    restart_q_ucb: {period: 100, optimism: 0.75}
    detect_restart: {inner: {bonus: 0}, hazard: 1.0e-08}
    detect_restart_fading: {inner: {name: rl_cd, epsilon: 0, optimism: 0.75, max_count: 100}}
    rl_cd: {epsilon: 0.03, optimism: 0.75}
    sarsa_lambda: {alpha: 0.35, epsilon: 0.001}
    optimistic_q: {alpha: 0.7, epsilon: 0}
    mb_1_r: {epsilon: 0, optimism: 0.75}
    dyna_q_plus: {epsilon: 0.01, kappa: 3.0e-05}
    surprise: {epsilon: 0.01, volatility: 1.0, novelty_weight: 0.1}
    auto_transfer: {least_doubt: 0.3, patrol_period: 10}
  greedy:
    era_transfer: {bonus: 2, curiosity: 1.5, patrol: 0.3}
    psrl: {reward_prior: 0.03, hope: 5000}
    discounted_psrl: {decay: 0.998, prior_mean: 8}
    ucbvi: {bonus: 0.03, value_bonus: 0.5}
    discounted_ucbvi: {bonus: 0.2, decay: 0.998}
    ucrl2: {confidence: 0.1, hope: 200}
    sliding_window_ucrl2: {confidence: 0.0003, hope: 1000, window: 2000}
    q_ucb: {optimism: 0.5, bonus: 0.1}
    restart_q_ucb: {period: 100, optimism: 0.5}
    detect_restart: {inner: {bonus: 1}, hazard: 0.0001}
    detect_restart_fading: {inner: {name: rl_cd, epsilon: 0.15, optimism: 0.25, max_count: 100}}
    rl_cd: {epsilon: 0.2, optimism: 0.25}
    sarsa_lambda: {alpha: 0.5, epsilon: 0.001}
    optimistic_q: {alpha: 0.7, epsilon: 0}
    mb_1_r: {epsilon: 0.4, optimism: 0.25}
    dyna_q_plus: {epsilon: 0.4, kappa: 3.0e-05}
    surprise: {epsilon: 0.4, volatility: 0.3, novelty_weight: 1.0}
    auto_transfer: {least_doubt: 0.02, patrol_period: 0.16}
