# @package _global_
# The winners of `resweep tune experiment=benchmark_search`, with stats.rank_by=online and greedy.
defaults: [benchmark_entrants, _self_]
tuned_for:
  online:
    era_transfer: {bonus: 0.75, curiosity: 0.11, patrol: 0.002}
    psrl: {reward_prior: 0.03, hope: 100}
    discounted_psrl: {hope: 200, decay: 0.9997}
    ucbvi: {bonus: 0.5, value_bonus: 0.02}
    discounted_ucbvi: {bonus: 0.002, decay: 0.998}
    ucrl2: {confidence: 0.0003, hope: 2000}
    sliding_window_ucrl2: {confidence: 0.003, hope: 1000, window: 30000}
    q_ucb: {optimism: 1.25, bonus: 0.01}
    restart_q_ucb: {period: 100, optimism: 0.75}
    detect_restart: {inner: {bonus: 0.02, decay: 0.9995}, hazard: 1.0e-14}
    detect_restart_fading: {inner: {name: rl_cd, epsilon: 0.03, initial_value: 0.1, max_count: 30}}
    rl_cd: {epsilon: 0.025, optimism: 0.5, initial_value: 1}
    sarsa_lambda: {alpha: 0.35, epsilon: 0.03}
    optimistic_q: {alpha: 0.5, epsilon: 0.01}
    mb_1_r: {epsilon: 0.02, optimism: 0.75}
    dyna_q_plus: {epsilon: 0.03, kappa: 3.0e-05}
    surprise: {epsilon: 0.04, volatility: 0.3, novelty_weight: 0.1}
    auto_transfer: {least_doubt: 0.3, patrol_period: 10}
  greedy:
    era_transfer: {bonus: 0.75, curiosity: 1.5, patrol: 0.03}
    psrl: {reward_prior: 0.3, hope: 1000}
    discounted_psrl: {hope: 1000, decay: 0.997}
    ucbvi: {bonus: 0.03, value_bonus: 0.5}
    discounted_ucbvi: {bonus: 0.3, decay: 0.999}
    ucrl2: {confidence: 0.1, hope: 200}
    sliding_window_ucrl2: {confidence: 0.0003, hope: 1000, window: 2000}
    q_ucb: {optimism: 1.25, bonus: 0.01}
    restart_q_ucb: {period: 100, optimism: 0.75}
    detect_restart: {inner: {bonus: 0.3, decay: 0.9995}, hazard: 0.0001}
    detect_restart_fading: {inner: {name: rl_cd, epsilon: 0.15, initial_value: 1, max_count: 30}}
    rl_cd: {epsilon: 0.15, optimism: 0.5, initial_value: 1}
    sarsa_lambda: {alpha: 0.35, epsilon: 0.15}
    optimistic_q: {alpha: 0.35, epsilon: 0.15}
    mb_1_r: {epsilon: 0.5, optimism: 0.25}
    dyna_q_plus: {epsilon: 0.3, kappa: 3.0e-05}
    surprise: {epsilon: 0.6, volatility: 0.3, novelty_weight: 1.0}
    auto_transfer: {least_doubt: 0.02, patrol_period: 0.16}
