import numpy as np
import pytest
from helpers import agent, maze, rng, step, task

from resweep import api
from resweep.agents.auto_transfer import planning
from resweep.agents.auto_transfer.agent import ACTIONS_SWAPPED, ENDING_MOVED, PAIR_CHANGED
from resweep.agents.base import Agent
from resweep.agents.parts.model import outcomes
from resweep.errors import UserError
from resweep.experiment.run import Run

OURS = "agent=auto_transfer"
BLOCKING = (OURS, "env=blocking_maze", "change=move_walls")


class Lesson:
    """Feeds the agent steps by hand, as plain Python."""

    def __init__(self, n_states, n_actions, **options):
        self.agent, self.n_actions, self.time = agent("auto_transfer", **options), n_actions, 0
        self.memory = self.agent.create(task(n_states, n_actions))

    def give(self, state, action, reward, after, times=1, **ending):
        for _ in range(times):
            self.time += 1
            seen = step(self.n_actions, state, action, reward, after, time=self.time, **ending)
            backups = self.agent.learn(self.memory, seen, rng())
        return backups

    def value(self, state, action):
        return self.agent.value(self.memory, state, action)

    def expects(self, state, action):
        edges = outcomes(self.memory.model, state * self.n_actions + action)
        return {(int(edge.next), float(edge.reward)): float(edge.prob) for edge in edges}

    @property
    def alarms(self):
        return self.memory.events.entries["kind"][: self.memory.events.total[0]].tolist()


def test_one_step_plans_back_to_the_start_and_counts_its_backups(monkeypatch):
    lesson, made, back_up = Lesson(5, 1, gamma=0.5), [], planning.back_up
    for state in range(3):
        lesson.give(state, 0, 0, state + 1)
    monkeypatch.setattr(planning, "back_up", lambda *both: made.append(back_up(*both)))
    assert lesson.give(3, 0, 8, 4, terminated=True) == len(made) == 4
    assert [lesson.value(state, 0) for state in range(4)] == [1, 2, 4, 8]


def test_with_step_costs_an_ending_is_worth_the_costs_that_it_saves():
    lesson = Lesson(3, 2, gamma=0.5)
    lesson.give(0, 0, -1, 0)
    lesson.give(0, 1, -1, 1)
    lesson.give(1, 0, -1, 2, terminated=True)
    assert [lesson.value(0, 0), lesson.value(0, 1), lesson.value(1, 0)] == [0, 0.5, 1]


def test_an_alarm_drops_the_history_and_a_mere_failure_does_not():
    lesson = Lesson(3, 1)
    lesson.give(0, 0, 0, 1, times=500)
    lesson.give(0, 0, 0, 0)
    lesson.give(0, 0, 0, 1, times=499)
    assert lesson.alarms == [] and lesson.expects(0, 0)[0, 0] == pytest.approx(0.001)
    lesson.give(0, 0, 0, 2, times=3)
    assert lesson.alarms == [PAIR_CHANGED] and lesson.expects(0, 0) == {(2, 0): 1}


@pytest.mark.parametrize(("without", "value"), [("[]", 5), ("[generalisation]", 10)])
def test_a_fallen_reward_is_expected_of_like_pairs(without, value):
    lesson = Lesson(9, 1, without=without)
    for state in range(3, 8):
        lesson.give(state, 0, 0, state)
    for state in (0, 1):
        lesson.give(state, 0, 10, 2, times=500, terminated=True)
    lesson.give(0, 0, 5, 2, times=3, terminated=True)
    assert [lesson.value(0, 0), lesson.value(1, 0)] == [5, value]


def test_a_new_hole_is_expected_from_every_side():
    lesson = Lesson(3, 1)
    for state in (0, 1):
        lesson.give(state, 0, 0, 2, times=100)
    lesson.give(0, 0, 0, 2, terminated=True)
    assert lesson.alarms == [ENDING_MOVED]
    assert [edge.discount for edge in outcomes(lesson.memory.model, 1)] == [0]


def test_two_steps_show_that_actions_have_swapped_everywhere():
    lesson = Lesson(6, 2)
    for state in range(6):
        lesson.give(state, 0, 0, (state + 1) % 6, times=50)
        lesson.give(state, 1, 0, (state - 1) % 6, times=50)
    lesson.give(3, 0, 0, 2)
    lesson.give(2, 0, 0, 1)
    assert lesson.alarms == [ACTIONS_SWAPPED]
    for state in range(6):
        assert lesson.expects(state, 0) == {((state - 1) % 6, 0): 1}
        assert lesson.expects(state, 1) == {((state + 1) % 6, 0): 1}


@pytest.mark.parametrize(
    "case",
    [
        ("env=blocking_maze", "change=move_walls"),
        ("env=shortcut_maze", "change=move_walls", "schedule.before=30000"),
        ("env=cliff", "change=move_walls"),
        ("env=cycle", "change=new_destination", "change.package=0"),
    ],
    ids=lambda case: case[0],
)
def test_it_ends_optimal_without_being_told(run, case):
    summary = run(OURS, *case, runs=3).summary.row(0, named=True)
    assert summary["final_performance"] == pytest.approx(summary["optimal_return"], rel=1e-3)
    assert type(agent("auto_transfer")).told is Agent.told


def test_an_alarm_comes_with_a_change_and_none_without(run):
    scores = run(OURS, "env=diagonal,gym", "change=none,swap_actions", runs=5).scores
    changed = (scores["change"] == "swap_actions") & (scores["phase"] == 1)
    assert (scores["events"] > 0).to_list() == changed.to_list()


def test_the_scale_of_rewards_changes_nothing(run):
    small, large = (run(*BLOCKING, f"env.goals.G={2.0**k}", runs=3).curves for k in (-30, 30))
    assert small["episodes"].equals(large["episodes"]) and small["episodes"].max() > 100
    assert small["backups"].equals(large["backups"])


def test_its_options_are_the_same_in_every_world():
    halves = "benchmark_tuning", "benchmark_held_out"
    cells = [cell for half in halves for cell in api.plan(f"experiment={half}", OURS).cells]
    assert len({cell.agent.model_dump_json(exclude={"gamma"}) for cell in cells}) == 1
    discounts = {(cell.worlds.task.discount, cell.agent.gamma) for cell in cells}
    assert discounts == {(0.95, 0.95), (1, 0.99)}


@pytest.mark.parametrize(
    "case",
    [
        ("env=blocking_maze", "change=move_walls", "schedule.after=500"),
        ("env=gym", "change=swap_actions", "schedule.before=60", "schedule.after=20"),
    ],
    ids=lambda case: case[0],
)
def test_plain_python_gives_the_same_rows(run, case):
    both = [run(OURS, *case, runs=1, compile=c, cache_dir=f"{c}/").curves for c in (True, False)]
    assert both[0].equals(both[1])


def test_a_step_in_a_large_maze_costs_few_backups_and_looks_at_few_states():
    options = (*maze("S.\n.G"), "env.scale=200", "schedule.unit=steps", "eval=none")
    one = Run(api.plan(OURS, *options).cells[0], 0)
    backups = one.advance(np.array([20_000]))["backups"][0]
    assert backups < 40_000 and one.learner.memory.model.n_known[0] > 10_000
    assert np.count_nonzero(one.learner.memory.states["reached"]) < 20_000


def test_without_a_patrol_it_never_finds_the_shortcut(run):
    results = run(
        OURS, "env=shortcut_maze", "change=move_walls", "agent.without=[],[patrol]", runs=2
    )
    final = results.summary["final_performance"].to_list()
    assert final == pytest.approx([0.95**9, 0.95**15])


def test_an_unknown_part_is_refused():
    with pytest.raises(UserError, match=r"agent\.without.*patrol"):
        api.plan(OURS, "agent.without=[petrol]")
