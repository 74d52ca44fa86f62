"""The change detector against its sums by hand, and the wrapper around every kind of agent."""

import numpy as np
import pytest
from helpers import EXAMPLES, step, write

import resweep
from resweep import UserError, api, kit
from resweep.agents.parts.detector import detect, new_detector

ARMS = kit.World.from_outcomes([[[(1.0, 0, 1.0, True)], [(1.0, 0, 0.0, True)]]], 0, 1)
SHIFT = "change=shift_rewards", "change.amount=3", "schedule.before=100", "schedule.after=20"
WRAPPED = "agent=detect_restart"


def alarms(rewards, hazard, noisy=False):
    detector = new_detector(kit.Task(2, 1, 4, True, noisy=noisy), hazard)
    return [t for t, reward in enumerate(rewards) if detect(detector, step(1, 0, 0, reward, 0))]


def test_the_odds_of_a_change_by_hand():
    """After 99 equal tries, three others have chances 1/2, 3/4, 5/6 and 1/200, 3/202, 5/204."""
    rewards, odds = [0] * 99 + [1] * 3, 100 * 50.5 * 34
    assert alarms(rewards, 1.01 / odds) == [101]
    assert alarms(rewards, 0.99 / odds) == []


@pytest.mark.parametrize("noisy", [False, True])
def test_a_change_is_seen_soon_and_none_is_made_up(noisy):
    """The coin's means are those of the method's own demonstration."""
    rng = np.random.default_rng(0)
    means = np.repeat([0.9, 0.1], 300)
    for _ in range(5):
        rewards = -50 + 1000 * rng.normal(means, 0.4) if noisy else rng.random(600) < means
        assert 300 <= alarms(rewards, 1e-5, noisy)[0] < 325


def test_with_no_alarm_the_rows_are_the_inner_agents(run):
    lines = "env=dyna_maze", "schedule.after=5", "runs=3"
    inner = run(*lines, "agent=dyna_q", "agent.alpha=0.7").curves
    wrapped = run(*lines, WRAPPED, "agent.inner={name:dyna_q,alpha:0.7}").curves
    assert wrapped.drop("agent").equals(inner.drop("agent"))


def test_a_plain_agent_starts_afresh_with_another_generator(run):
    class Counting:
        logs = ("tries", "draw", "begun")

        def __init__(self, task, rng):
            self.tries, self.draw, self.begun = 0, rng.random(), 0

        def begin(self, state):
            self.begun += 1

        def act(self, state):
            return 0

        def learn(self, step):
            self.tries += 1

    results = run(WRAPPED, *SHIFT, env=ARMS, agent={"inner": Counting}, runs=1)
    assert results.events.select("phase", "t").rows() == [(1, 4)]
    last = results.curves[-1]
    assert last["tries"].item() == last["begun"].item() == 16
    assert results.curves["draw"].n_unique() == 2


@pytest.mark.parametrize("inner", ["q_learning", "step_transfer"])
def test_a_users_agent_and_a_told_one_keep_the_contract(inner):
    lines = WRAPPED, f"agent.inner={inner}", "agent.hazard=0.01"
    assert resweep.check(*lines, config_dir=EXAMPLES)
    results = resweep.run(*lines, *SHIFT, env=ARMS, config_dir=EXAMPLES, runs=2)
    assert results.events.filter(phase=1)["event"].str.starts_with("alarm").sum() >= 2


def test_the_default_finds_the_better_of_two_goals(run):
    maze = "env=maze", "env.map='A.S.G'", "env.goals={A:0.5,G:1}", "env.reward_noise=0.1"
    summary = run(*maze, WRAPPED, "schedule.before=20", "schedule.after=20", runs=10).summary
    assert summary["last_goal_G"].item() == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_named_inner_agent_takes_options_in_either_order(order):
    cells = api.plan(WRAPPED, *["agent.inner=psrl", "agent.inner.decay=1,0.5"][::order]).cells
    inner = [(cell.agent.inner.class_name(), cell.agent.inner.decay) for cell in cells]
    assert inner == [("Psrl", 1), ("Psrl", 0.5)]


def test_an_inner_class_takes_options():
    class Mine:
        def __init__(self, task, rng, size=1): ...
        def act(self, state): ...
        def learn(self, step): ...

    cell = api.plan(WRAPPED, "agent.inner.size=2", agent={"inner": Mine}).cells[0]
    assert cell.agent.inner.options == {"size": 2}


def test_an_edit_to_the_inner_agent_is_another_key():
    def key(text):
        write("conf/agent/plain_q.py", text)
        return api.plan(WRAPPED, "agent.inner=plain_q", config_dir="conf").cells[0].key

    source = (EXAMPLES / "agent/plain_q.py").read_text()
    write("conf/agent/plain_q.yaml", (EXAMPLES / "agent/plain_q.yaml").read_text())
    assert key(source) == key(source) != key(source.replace("return 1", "return 2"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("agent.inner=nobody", "nobody"),
        ("agent.inner.alpah=1", "unknown key agent.inner.alpah"),
        ("agent.inner.decay=7", "agent.inner.decay: 7 is not allowed"),
    ],
)
def test_a_bad_inner_agent_is_refused(line, message):
    with pytest.raises(UserError, match=message):
        api.plan(WRAPPED, line)


def test_a_sweep_of_the_inner_agent_leaves_other_agents_alone():
    cells = api.plan("env=bandit", "agent=psrl,detect_restart", "agent.inner.bonus=0.1,0.2").cells
    assert [cell.labels.get("agent.inner.bonus") for cell in cells] == [None, 0.1, 0.2]
