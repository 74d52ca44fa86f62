"""Q-learning (Watkins, 1989) as an ordinary class."""

from collections import defaultdict


class PlainQ:
    logs = ("td_error",)  # these attributes become columns of the results

    def __init__(self, task, rng, alpha, epsilon, gamma):
        self.q = defaultdict(lambda: [0.0] * task.n_actions)
        self.rng, self.alpha, self.epsilon, self.gamma = rng, alpha, epsilon, gamma
        self.td_error = 0.0  # a running mean of its size

    def values(self, state):
        return self.q[state]

    def act(self, state):
        values, explores = self.q[state], self.rng.random() < self.epsilon
        best = max(values)
        actions = [action for action, value in enumerate(values) if explores or value == best]
        return actions[int(self.rng.random() * len(actions))]

    def learn(self, step):
        ahead = 0.0 if step.terminated else self.gamma * max(self.q[step.next])
        error = step.reward + ahead - self.q[step.state][step.action]
        self.q[step.state][step.action] += self.alpha * error
        self.td_error += 0.01 * (abs(error) - self.td_error)
        return 1  # the number of backups made
