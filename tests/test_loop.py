"""The rules of the loop, of evaluation and of mixed worlds, on tiny worlds worked by hand."""

import numpy as np
import pytest
from helpers import maze

from resweep import UserError, api, kit
from resweep.experiment.run import Run

CHAIN = kit.World.from_outcomes(
    [[[(1.0, 1, 1.0, False)]], [[(1.0, 2, 2.0, False)]], [[(1.0, 0, 4.0, True)]]], 0, 9
)
"""Its one action pays 1, 2 and 4, and then the episode ends."""
LOOP = kit.World.from_outcomes([[[(1.0, 0, 1.0, False)]]], 0, 2)
ARMS = kit.World.from_outcomes([[[(1.0, 0, 1.0, True)], [(1.0, 0, 0.0, True)]]], 0, 1)
SWAP = "{name:swap_actions,actions:[0,1]}"


class First:
    """It always takes action 0, and keeps every step."""

    def __init__(self, task, rng):
        self.steps, self.n_actions = [], task.n_actions

    def act(self, state):
        return 0

    def learn(self, step):
        self.steps.append(step)

    def values(self, state):
        return np.arange(self.n_actions) == 0


def trained(*overrides, before=0, after=0, unit="steps", every=1, agent=First, **options):
    """A whole run, and its record."""
    options |= {"schedule": {"before": before, "after": after, "unit": unit}}
    run = Run(api.plan(*overrides, f"eval.every={every}", agent=agent, **options).cells[0], 0)
    run.train_phase()
    return run, run.finish().records[0]


@pytest.mark.parametrize(
    ("horizon", "endings", "terminations"),
    [
        (2, [(False, False), (False, True)] * 3, 0),
        (3, [(False, False), (False, False), (True, False)] * 2, 2),
    ],
)
def test_the_horizon_truncates_unless_that_step_terminates(horizon, endings, terminations):
    """The change falls in mid-episode, and the loop pauses at every step."""
    run, record = trained(f"env.horizon={horizon}", env=CHAIN, before=1, after=5)
    steps = run.learner.memory.instance.steps
    assert [(step.terminated, step.truncated) for step in steps] == endings
    assert record["rows"][-1][["episodes", "terminations"]].item() == (6 // horizon, terminations)


def test_online_regret_in_steps_is_undiscounted_and_from_the_training_starts():
    _, record = trained("env.discount=0.5", "env.eval_starts=[2]", env=CHAIN, before=3)
    assert record["rows"]["online_regret"][:4] == pytest.approx([0, 7 / 3 - 1, 14 / 3 - 3, 0])


def test_episodes_start_as_often_as_the_training_starts_say():
    world = CHAIN.replace(start=np.array([0.2, 0.5, 0.3]), eval_start=np.eye(3)[0], horizon=1)
    run, _ = trained(env=world, before=4000, every=4000)
    starts = np.bincount([step.state for step in run.learner.memory.instance.steps])
    assert starts / 4000 == pytest.approx([0.2, 0.5, 0.3], abs=0.03)


def test_the_worlds_chance_is_independent_of_the_agents():
    """Action 0 pays on heads and action 1 on tails, so any blind policy earns a half."""
    arms = [[(0.5, 0, heads, True), (0.5, 0, 1 - heads, True)] for heads in (1.0, 0.0)]
    world = kit.World.from_outcomes([arms, arms], [0.5, 0.5], 1)
    blind = "agent.epsilon=1", "agent.planning_steps=0"
    _, record = trained(*blind, env=world, agent="dyna_q", before=4000, every=4000)
    assert record["rows"]["reward"][-1] / 4000 == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("mode", ["exact", "sampled"])
def test_evaluation_is_discounted_from_its_own_starts_up_to_the_horizon(mode):
    lines = f"eval={mode}", "env.eval_starts=[1]", "env.horizon=2", "env.discount=0.5"
    assert trained(*lines, env=CHAIN)[1]["rows"]["eval_return"].tolist() == [2 + 4 / 2] * 2


@pytest.mark.parametrize(
    ("world", "changed", "returns"),
    [
        (CHAIN, "starts:[2]", [7, 6.25, 5.5, 4.75, 4]),
        (LOOP, "horizon:6", [2, 3, 4, 5, 6]),
        (LOOP, "discount:0.2", [2, 1.8, 1.6, 1.4, 1.2]),
    ],
)
def test_a_drift_mixes_starts_horizons_and_discounts(world, changed, returns):
    drift = "change=drift", "change.levels=4", f"change.to={{name:reconfigure,env:{{{changed}}}}}"
    rows = trained(*drift, env=world, after=4)[1]["rows"][1:]
    assert rows["eval_return"] == pytest.approx(returns)
    assert rows["optimal_return"] == pytest.approx(returns)


def test_a_goals_share_follows_a_drift():
    """North bumps the wall, until it has become east."""
    drift = "change=drift", "change.levels=4", f"change.to={SWAP}"
    _, record = trained(*maze("SG"), "env.horizon=1", "eval.goals=true", *drift, after=4)
    assert record["goals"][1:, 0].tolist() == [0, 0.25, 0.5, 0.75, 1]


def test_online_regret_is_carried_from_phase_to_phase(run):
    phases = f"change.phases=[{{change:{SWAP}}},{{change:none}},{{change:{SWAP}}}]"
    schedule = "schedule.before=0", "schedule.after=2"
    results = run("change=sequence", phases, *schedule, env=ARMS, agent=First, runs=1)
    assert results.curves["online_regret"].to_list() == [0, 0, 1, 2, 2, 2, 2, 2, 3, 4]
    assert results.changes["online_regret"].to_list() == [0, 2, 2]


def test_a_checkpoint_at_a_jump_counts_for_the_new_world():
    """Random play earns 1/2 at checkpoints 0 and 1, and 3/2 at checkpoints 2 and 3."""
    switch = "change=switch", "change.every=2", "change.among=[none,{name:scale_rewards,factor:3}]"
    assert trained(*switch, env=ARMS, after=3)[1]["notes"]["random_return"].tolist() == [0.5, 1]


LARGE = "env=random_mdp", "env.states=3000", "env.horizon=1000000"


def test_exact_evaluation_that_would_take_days_is_refused():
    with pytest.raises(UserError, match=r"60,200 checkpoints .* 8,\d{3} outcomes .* eval=none"):
        api.plan(*LARGE)
    for quicker in "eval=none", "env.horizon=100", "env.successors=1", "env.discount=0.9":
        assert api.plan(*LARGE, quicker).cells


def test_episodes_that_cannot_end_count_as_long_as_the_horizon():
    river = "env=riverswim", "env.version=strehl", "env.horizon=1e12"
    with pytest.raises(UserError, match=r"days of work.* No episode ends before 1,000,000,000,000"):
        api.plan(*river)
    assert api.plan(*river, "schedule.unit=steps").cells
    assert api.plan("env=dyna_maze", "env.horizon=1e12").cells
