_target_: bursts.Bursts
among: [none, failure]
lasting: 10
fading: 0.01
