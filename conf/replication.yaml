# What `resweep figures` draws. Each name is a file in experiment/.
figures:
  - torrey_1
  - torrey_2
  - torrey_3
  - torrey_4
  - torrey_5
  - torrey_6
  - torrey_7
  - torrey_8
  - torrey_9
  - sutton_8_2
  - sutton_8_4
  - sutton_8_5
  - sutton_example_8_4
  - osband_2013
  - mao_2021
  - loca_2020
  - loca_2022

# What `resweep assumptions` tests: these figures' claims, under each variant in turn.
assumptions:
  figures: [torrey_2, torrey_3, torrey_4, torrey_5, torrey_6, torrey_7, torrey_8, torrey_9]
  # With every agent in every figure, an option that only some agents have is never unknown.
  always: ["agent=fresh_start,old_model,path_transfer,step_transfer"]
  variants:
    as assumed: []
    1,000 episodes before the change: [schedule.before=1000]
    10,000 episodes before the change: [schedule.before=10000]
    200,000 episodes before the change: [schedule.before=200000]
    carry weight 1: [agent.carry_weight=1]
    carry weight 100: [agent.carry_weight=100]
    failure probability 0: [env.failure_prob=0, agent.model=counts]
    failure probability 0.05: [env.failure_prob=0.05]
    failure probability 0.1: [env.failure_prob=0.1]
    mean reward, not latest: [agent.rewards=mean]
    copy just before choosing: [agent.copy_on=choice]
    failures counted over a lifetime: [agent.failures=lifetime]
    100 planning steps: [agent.planning_steps=100]
