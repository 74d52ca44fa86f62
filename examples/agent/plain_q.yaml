_target_: plain_q.PlainQ
alpha: 0.5
epsilon: 0.1
gamma: 0.95
