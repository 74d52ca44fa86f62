"""PSRL, UCBVI and UCRL2, and their parts, against answers that are found another way."""

import numpy as np
import pytest
from helpers import agent, rng, step
from scipy import optimize, stats

import resweep
from resweep import api, kit
from resweep.agents import psrl, ucrl2
from resweep.agents.parts.counts import new_counts
from resweep.agents.parts.forgetting import fade, new_forgetting, remember
from resweep.agents.parts.planning import Ahead
from resweep.checker import check

THREE = ["psrl", "ucbvi", "ucrl2"]
KNOWN = {"reward_range": "[0,1]", "budget": 10**9}
RIVER = ("env=riverswim", "schedule.before=60", "schedule.after=0", "runs=3")


@pytest.fixture(autouse=True)
def streams_may_overflow():
    with np.errstate(over="ignore"):
        yield


def dense_task(n_states, n_actions, horizon=1000):
    return kit.Task(n_states, n_actions, n_states * n_actions * (n_states + 1), True, horizon)


def random_steps(n, n_states, n_actions, seed=0):
    draw = np.random.default_rng(seed)
    return [
        (
            *map(int, draw.integers([n_states, n_actions])),
            draw.random(),
            int(draw.integers(n_states)),
        )
        for _ in range(n)
    ]


def taught(learner, task, steps):
    """A memory that has seen these steps, and then planned at the start of an episode."""
    memory, stream = learner.create(task), rng()
    for each in steps:
        learner.learn(memory, step(task.n_actions, *each), stream)
    learner.begin(memory, 0, stream)
    learner.act(memory, 0, stream)
    return memory


def tallies(steps, n_states, n_actions):
    moves, rewards = np.zeros((n_states, n_actions, n_states)), np.zeros((n_states, n_actions))
    for state, action, reward, after in steps:
        moves[state, action, after] += 1
        rewards[state, action] += reward
    n = moves.sum(axis=2)
    return n, rewards / n, moves / n[..., None]


def best_within(probs, values, radius):
    """The largest p . values with |p - probs| <= radius, as a linear program in what moves."""
    ones = np.ones(len(probs))
    bounds = [(0, None)] * len(probs) + [(0, p) for p in probs]
    moved = optimize.linprog(
        np.r_[-values, values], [np.r_[ones, ones]], [radius], [np.r_[ones, -ones]], [0], bounds
    )
    return probs @ values - moved.fun


@pytest.mark.parametrize(("decay", "window"), [(1, None), (1, 7), (0.9, None), (0.9, 7), (1, 1)])
def test_forgetting_equals_counting_again(decay, window):
    steps, counts = random_steps(60, 3, 2), new_counts(dense_task(3, 2))
    forgetting = new_forgetting(6, decay, window)
    for state, action, reward, after in steps:
        remember(counts, forgetting, state * 2 + action, reward, after)
    for pair, own in enumerate(counts.pairs):
        fade(counts, forgetting, pair)
        kept = [
            (decay**age, reward, after)
            for age, (state, action, reward, after) in enumerate(steps[::-1][:window])
            if state * 2 + action == pair
        ]
        weights, rewards, nexts = np.reshape(kept, (-1, 3)).T
        mean = np.average(rewards, weights=weights) if kept else 0
        wanted = weights.sum(), mean, weights @ (rewards - mean) ** 2
        assert (own.tries, own.reward, own.squares) == pytest.approx(wanted, abs=1e-9)
        index, found = own.first, np.zeros(3)
        while index:
            found[counts.outcomes[index].next] = counts.outcomes[index].count
            index = counts.outcomes[index].sibling
        assert found == pytest.approx(np.bincount(nexts.astype(int), weights, 3), abs=1e-9)


def test_ucbvi_by_hand():
    """Two steps to go. Action 0 paid 0.2 four times, and stayed; action 1 is untried."""
    learner = agent("ucbvi", bonus=0.2, value_bonus=0.4, **KNOWN)
    memory = taught(learner, dense_task(2, 2, horizon=2), [(0, 0, 0.2, 0)] * 4)
    assert memory.plan.values[1, :2] == pytest.approx([1, 1])  # held at Vmax
    bonus = 0.2 / 2 + 0.4 * 2 / 4
    assert memory.choices.q == pytest.approx([0.2 + bonus + 1, 1 + 2 + 1])


@pytest.mark.parametrize("radius", [0, 0.3, 1.1, 1.9])
def test_the_best_plausible_transitions_are_those_of_a_linear_program(radius):
    steps = random_steps(12, 5, 1)
    steps = [(0, 0, 0.0, after) for *_, after in steps]
    learner = agent("ucrl2", confidence=0, widening=radius, **KNOWN)
    memory = taught(learner, dense_task(5, 1), steps)
    probs = np.bincount([after for *_, after in steps], minlength=5) / len(steps)
    for values in np.random.default_rng(0).integers(-2, 3, (10, 5)).astype(float):  # with ties
        ahead = Ahead(np.r_[values, 0], values.max(), values.mean(), 1.0, 1.0)
        assert ucrl2.backup(memory, 0, ahead) == pytest.approx(best_within(probs, values, radius))


@pytest.mark.parametrize(
    ("radii", "reward_term", "transition_term"),
    [
        ("jaksch", 3.5 * np.log(12 * 201 / 0.05), 14 * 3 * np.log(4 * 201 / 0.05)),
        ("cheung", 8 * np.log(6 * 201 / 0.05), 8 * 3 * np.log(6 * 201 / 0.05)),
    ],
)
def test_extended_value_iteration(radii, reward_term, transition_term):
    steps = random_steps(200, 3, 2)
    options = {"confidence": 0.1, "widening": 0.05, "radii": radii, "successors": "all"}
    memory = taught(agent("ucrl2", **options, **KNOWN), dense_task(3, 2, horizon=4), steps)
    (n, rewards, probs), values = tallies(steps, 3, 2), np.zeros(3)
    rewards = np.minimum(1, rewards + 0.1 * np.sqrt(reward_term / n))
    radius = 0.1 * np.sqrt(transition_term / n) + 0.05
    for _ in range(4):
        ahead = [best_within(probs[pair], values, radius[pair]) for pair in np.ndindex(3, 2)]
        values = (rewards + np.reshape(ahead, (3, 2))).max(axis=1)
    assert memory.plan.values[4, :3] == pytest.approx(values)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_with_no_bonus_a_long_plan_and_the_greedy_values_solve_the_counts(gamma):
    steps = random_steps(2000, 4, 2)
    learner = agent("ucrl2", confidence=0, gamma=gamma, **KNOWN)
    memory, (_, rewards, probs) = taught(learner, dense_task(4, 2), steps), tallies(steps, 4, 2)
    q = np.zeros((4, 2))
    for _ in range(2000):
        q = rewards + min(gamma, 0.99) * probs @ q.max(axis=1)
    found = memory.values.q.reshape(4, 2)
    assert found == pytest.approx(q, rel=0.01)  # near gamma = 1 their common level lags
    assert np.diff(found) == pytest.approx(np.diff(q), abs=0.002)
    assert np.diff(memory.choices.q) == pytest.approx(np.diff(q[0]), abs=0.002)


@pytest.mark.parametrize(
    ("model", "known"),
    [
        # Rewards of 0, 0.5 and 0.4: a mean of 0.3, and squares of 0.14. The prior's mean is 1.
        ("normal", stats.norm(1.9 / 4, 1 / 2)),
        ("normal_gamma", stats.t(5, 1.9 / 4, np.sqrt((1 + 0.07 + 3 * 0.49 / 8) / (2.5 * 4)))),
        ("beta", stats.beta(1.9, 3.1)),
    ],
)
def test_psrl_draws_from_its_posterior(model, known):
    learner = agent("psrl", reward_model=model, reward_prior=1, transition_prior=1, **KNOWN)
    memory = taught(learner, dense_task(3, 1), [(0, 0, 0, 1), (0, 0, 0.5, 1), (0, 0, 0.4, 2)])
    stream, in_state_1, draws = rng(1), Ahead(np.eye(4)[1], 1.0, 1 / 3, 1.0, 1.0), []
    for _ in range(1000):
        psrl.imagine(memory, 0, stream)
        reward = memory.own.rewards[0]
        draws.append((reward, psrl.backup(memory, 0, in_state_1) - reward))
    rewards, shares = np.transpose(draws)
    assert stats.kstest(rewards, known.cdf).pvalue > 0.001
    assert stats.kstest(shares, stats.beta(2 + 1 / 3, 1 + 2 / 3).cdf).pvalue > 0.001


@pytest.mark.parametrize("name", THREE)
def test_a_window_that_never_fills_changes_nothing_and_a_short_one_does(run, name):
    plain, long, short = (
        run(*RIVER, f"agent={name}", f"agent.window={window}").curves["reward"]
        for window in ("null", 1200, 100)
    )
    assert plain.equals(long) and not plain.equals(short)


@pytest.mark.parametrize("name", THREE)
def test_multiplying_the_rewards_changes_nothing(run, name):
    words = "env=random_mdp", "env.rewards=gaussian", "env.reward_offset=0", f"agent={name}"
    small, large = (
        run(*words, *RIVER[1:], f"env.reward_scale={scale}").curves["reward"].to_numpy() / scale
        for scale in (2.0**-20, 2.0**20)
    )
    assert small == pytest.approx(large, rel=1e-9)


@pytest.mark.parametrize("name", THREE)
@pytest.mark.parametrize("world", ["riverswim", "dyna_maze", "cliff", "bandit"])
def test_the_defaults_learn(run, name, world):
    runs = 100 if world == "bandit" else 5  # noise leaves some runs on a good arm, not the best
    last = run(f"env={world}", f"agent={name}", "schedule.after=0", runs=runs).curves
    last = last.group_by("run").last().mean()
    best = last["optimal_return"][0]
    assert last["eval_return"][0] >= best - 0.1 * abs(best)


@pytest.mark.parametrize("name", THREE)
@pytest.mark.parametrize("forgetting", ["agent.decay=0.99", "agent.window=200"])
def test_forgetting_pays_when_the_arms_are_drawn_again(run, name, forgetting):
    words = "env=bandit", "env.rewards=exact", "change=redraw", "change.share=1", f"agent={name}"
    words += "env.per_run=true", "schedule.after=3000", "eval.every=1000", "runs=20"
    never, does = (
        run(*words, *more).curves.group_by("run").last()["eval_return"].mean()
        for more in ((), (forgetting,))
    )
    assert does > never


def test_states_that_are_never_met_do_not_keep_it_exploring(run):
    """No step is ever taken from a goal. Random actions score 1."""
    maze = "env=maze", "env.map='A.S.G'", "env.goals={A:0.5,G:1}", "env.reward_noise=0.1"
    assert run(*maze, "agent=ucbvi", "eval=none", runs=3).summary["scaled_online_regret"][0] < 0.5


def test_counts_make_room_for_what_a_change_adds(run):
    words = "env=dyna_maze", "change=swap_actions", "agent=ucbvi", "agent.decay=0.999", "runs=2"
    assert run(*words).curves.group_by("run").last()["eval_return"].min() > 0.4


def test_a_small_budget_plans_less(run):
    ample, small = (
        run(*RIVER, "agent=ucbvi", f"agent.budget={budget}").curves["backups"].max()
        for budget in (300, 2)
    )
    assert small < ample / 3


@pytest.mark.parametrize("name", THREE)
def test_the_contract(name):
    assert check(f"agent={name}", "env=cliff", "agent.window=40", "agent.budget=30")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["agent.window=1000000000"], r"take 16.0 GB in each run; the limit is 2 GB"),
        (["env.length=30000", "agent.stages=100000"], r"take 24.0 GB"),
        (["agent.reward_range=[1,1]"], "the lowest reward must come first"),
    ],
)
def test_refusals(words, message):
    with pytest.raises(kit.UserError, match=message):
        api.plan("env=riverswim", "agent=psrl", *words)


def test_riverswim_has_the_optimum_of_osbands_code():
    assert resweep.optimal_return(resweep.world("env=riverswim")) == pytest.approx(
        3.397264, abs=5e-7
    )


def test_strehl_and_littmans_river():
    world = resweep.world("env=riverswim", "env.version=strehl")
    leads_to = (world.prob[..., None] * (world.next[..., None] == np.arange(6))).sum(axis=2)
    assert leads_to[[0, 2, 5], 1].tolist() == [
        [0.7, 0.3, 0, 0, 0, 0],
        [0, 0.1, 0.6, 0.3, 0, 0],
        [0, 0, 0, 0, 0.7, 0.3],
    ]
    paid = (world.prob * world.reward).sum(axis=2)
    assert (paid[0, 0], paid[5, 1], paid.sum()) == (5, 3000, 3005)
    assert world.start.tolist() == [0, 0.5, 0.5, 0, 0, 0]


def test_the_regrets_of_tabularl_after_100_episodes(run):
    claims = run("experiment=osband_2013", "schedule.before=100", runs=200).claims
    assert claims.filter(claims["claim"].str.contains("100 ep"))["holds"].to_list() == [True] * 6
