# What figures and LaTeX tables call built-ins. Any other gets spaces for its underscores.
# A study's `names` win over these.
dyna_q: Dyna-Q
dyna_q_plus: Dyna-Q+
mb_1_c: MB-1-c
mb_1_r: MB-1-r
mb_2_r: MB-2-r
mb_su: MB-SU
mb_vi: MB-VI
old_model_unlimited: Old model, unlimited
optimistic_q: Optimistic Q-learning
psrl: PSRL
restart_q_ucb: RestartQ-UCB
rl_cd: RL-CD
sarsa_lambda: Sarsa(λ)
ucbvi: UCBVI
ucrl2: UCRL2
detect_restart: Detect and restart

cycle: Mail (cycle)
diagonal: Mail (diagonal)
horizontal: Mail (horizontal)
gym: Gymnasium
loca: LoCA
random_mdp: Random MDP
riverswim: RiverSwim

change=none: no change
change=loca_phases: LoCA phases
