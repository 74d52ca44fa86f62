"""The loop and its evaluation, against plain linear algebra on random small worlds."""

import numpy as np
import polars as pl
import pytest
from helpers import agent, maze, step
from hypothesis import given
from hypothesis import strategies as st

import resweep
from resweep import api, kit
from resweep.engine.evaluation import EVALUATION
from resweep.engine.evaluator import new_evaluator
from resweep.engine.solver import solution
from resweep.engine.tables import mix

SHORT = "schedule.before=300", "schedule.after=20"


def random_world(seed):
    """Each pair has two outcomes, with chances in quarters."""
    draw = np.random.default_rng(seed)
    shape = (draw.integers(2, 7), draw.integers(1, 4), 2)
    first = draw.integers(1, 5, shape[:2]) / 4
    world = kit.World(
        prob=np.stack([first, 1 - first], axis=2),
        next=np.argsort(draw.random((*shape[:2], shape[0])), axis=2)[..., :2],
        reward=draw.integers(-3, 4, shape).astype(float),
        terminal=draw.random(shape) < 0.2,
        start=draw.dirichlet(np.ones(shape[0])),
        horizon=int(draw.choice([1, 5, 40])),
        discount=float(draw.choice([0.3, 0.9, 1])),
        view=kit.View.plain(shape[0]),
        action_names=("a", "b", "c")[: shape[1]],
    )
    return world.checked(), draw.integers(0, 2, shape[:2]).astype(float)


def backward(world, choose, horizon=None, discount=None):
    values = np.zeros(world.n_states)
    for _ in range(horizon or world.horizon):
        ahead = (discount or world.discount) * values[world.next] * ~world.terminal
        q = (world.prob * (world.reward + ahead)).sum(axis=2)
        values = choose(q)
    return q, world.start @ values


def exactly(world, q, evaluator=None):
    table = world.table()
    evaluator = evaluator or new_evaluator(mix([table]))
    evaluator.progress[0].optimal = resweep.optimal_return(world)
    while asked := EVALUATION(evaluator, table, 0):
        evaluator.values[:asked] = q[evaluator.asked[:asked]]
    return evaluator.progress[0].result


worlds = st.integers(0, 10**6).map(random_world)


@given(worlds)
def test_induction_and_exact_evaluation(case):
    world, q = case
    ties = q == q.max(axis=1, keepdims=True)
    expected = backward(world, lambda values: (values * ties).sum(axis=1) / ties.sum(axis=1))[1]
    best = resweep.optimal_return(world)
    assert exactly(world, q) == pytest.approx(expected, abs=1e-9)
    assert best == pytest.approx(backward(world, lambda values: values.max(axis=1))[1], abs=1e-9)
    assert exactly(world, q) <= best + 1e-9
    solved = solution(world.table(), evaluated=True)
    worst = backward(world, lambda values: values.min(axis=1))[1]
    assert solved.worst_return == pytest.approx(worst, abs=1e-9)
    uniform = solved.random_return
    assert uniform == pytest.approx(exactly(world, np.zeros_like(q)), abs=1e-9)


@given(worlds)
def test_an_evaluation_that_reuses_the_last_one_is_still_right(case):
    world, q = case
    evaluator = new_evaluator(mix([world.table()]))
    for pair in range(q.size):
        q.flat[pair] = 1 - q.flat[pair]
        assert exactly(world, q, evaluator) == exactly(world, q, evaluator) == exactly(world, q)


@given(worlds)
def test_renumbering_states_changes_no_exact_value(case):
    world, q = case
    order = np.random.default_rng(0).permutation(world.n_states)
    moved = {name: getattr(world, name)[order] for name in ("prob", "reward", "terminal", "start")}
    other = world.replace(**moved, next=np.argsort(order)[world.next[order]])
    assert resweep.optimal_return(other) == pytest.approx(resweep.optimal_return(world), abs=1e-9)
    assert exactly(other, q[order]) == pytest.approx(exactly(world, q), abs=1e-9)


@given(worlds)
def test_sweeping_with_a_full_model_reaches_value_iteration(case):
    world, _ = case
    memory = SWEEPER.create(kit.Task(world.n_states, world.n_actions, world.prob.size, True))
    for at in np.ndindex(world.prob.shape):
        outcome = world.reward[at], int(world.next[at]), bool(world.terminal[at])
        for _ in range(round(4 * world.prob[at])):
            SWEEPER.learn(memory, step(world.n_actions, *at[:2], *outcome), None)
    q = backward(world, lambda values: values.max(axis=1), horizon=200, discount=0.5)[0]
    assert memory.values.q == pytest.approx(q.ravel(), abs=1e-5)


SWEEPER = agent("old_model", alpha=1, gamma=0.5, theta=1e-7, planning_steps=10**5)


def test_exact_evaluation_shares_ties():
    outcomes = [[[(1.0, 0, reward, True)] for reward in (2, 100, 4)]]
    assert exactly(kit.World.from_outcomes(outcomes, 0, 5), np.array([[1.0, 0, 1]])) == 3


def test_a_long_corridor_has_its_tiny_return():
    world = resweep.world(*maze("S" + "." * 998 + "G"))
    east = np.tile([0.0, 1, 0, 0], (1000, 1))
    best = resweep.optimal_return(world)
    assert [best, exactly(world, east)] == pytest.approx([0.95**998] * 2, rel=1e-9, abs=0)


@pytest.mark.parametrize("env", ["env=diagonal", "env=gym", "env=dyna_maze"])
def test_sampled_evaluation_scatters_around_exact_and_neither_alters_learning(run, env):
    results = run(env, "env.failure_prob=0.2", "eval=exact,sampled,none", *SHORT, runs=4)
    exact, sampled, none = results.curves.partition_by("eval")
    training = ["episodes", "steps", "reward", "backups"]
    assert exact[training].equals(sampled[training]) and exact[training].equals(none[training])
    assert none["eval_return"].null_count() == len(none)
    error = (sampled["eval_return"] - exact["eval_return"]).to_numpy()
    assert 0 < error.std() < 0.1 * exact["optimal_return"].max()
    assert abs(error.mean()) < 4 * error.std() / len(error) ** 0.5
    assert (exact["eval_return"] <= exact["optimal_return"] + 1e-9).all()


def test_rows_do_not_depend_on_runs_workers_company_or_the_cache(run):
    cell = "change=new_destination", "eval=sampled", *SHORT
    alone = run(*cell, "agent=step_transfer", runs=3, workers=1, cache_dir="a").curves
    crowd = run(*cell, "agent=fresh_start,step_transfer,path_transfer", runs=7, workers=3).curves
    assert alone.equals(crowd.filter(pl.col("run") < 3, agent="step_transfer"))
    sparse = run(*cell, "agent=step_transfer", "eval.every=5", runs=3).curves
    assert sparse.equals(alone.filter(pl.col("t") % 5 == 0))


@pytest.mark.parametrize("name", ["step_transfer", "path_transfer", "dyna_q_plus"])
@pytest.mark.parametrize("mode", ["exact", "sampled"])
def test_uncompiled_code_gives_the_same_rows(run, name, mode):
    cell = *maze("S.#G\n...."), "env.slip=0.1", "env.horizon=12", "change=swap_actions"
    cell += f"agent={name}", f"eval={mode}", "schedule.before=12", "schedule.after=5"
    plain = run(*cell, runs=1, compile=False, cache_dir="a")
    assert plain.curves.equals(run(*cell, runs=1, cache_dir="b").curves)


def test_the_papers_agents_share_their_past_and_meet_the_same_world(run):
    agents = "agent=fresh_start,old_model,path_transfer,step_transfer"
    parts = run(agents, "change=new_destination", *SHORT, runs=6).curves.partition_by("agent")
    for part in parts[1:]:
        assert part.filter(phase=0).drop("agent").equals(parts[0].filter(phase=0).drop("agent"))
        assert part["optimal_return"].equals(parts[0]["optimal_return"])


def test_a_mirrored_maze_is_learned_as_well_as_the_original(run):
    """Sweeping's recovery from a blocked route is very sensitive to how its queue breaks ties."""
    cell = "env=blocking_maze", "change=move_walls", "agent=old_model", "eval=none", "runs=600"
    env = api.plan(*cell).cells[0].config["env"]
    mirrored = {key: env[key].strip()[::-1] for key in ("map", "moved_map")}
    one, other = (run(*cell, env=maps).scores.filter(phase=1) for maps in ({}, mirrored))
    rewards = one["training_reward"], other["training_reward"]
    error = (sum(each.var() for each in rewards) / 600) ** 0.5
    assert abs(rewards[0].mean() - rewards[1].mean()) < 3 * error


def test_seed_0_is_a_seed_like_any_other(run):
    first, again, other = (
        run("env=dyna_maze", seed=seed, runs=2, cache_dir=cache).curves
        for seed, cache in ((0, "a"), (0, "b"), (1, "a"))
    )
    assert first.equals(again)
    steps = [
        part["steps"].to_list() for frame in (first, other) for part in frame.partition_by("run")
    ]
    assert len({tuple(each) for each in steps}) == 4


def test_a_phase_has_a_row_at_each_end_and_a_very_long_phase_0_is_thinned(run):
    curves = run("schedule.before=50001", "schedule.after=10", "eval.every=4", runs=1).curves
    assert curves.filter(phase=1)["t"].to_list() == [0, 4, 8, 10]
    before = curves.filter(phase=0)["t"]
    assert (before[0], before[-1]) == (0, 50001) and len(before) < 110


@pytest.mark.parametrize(
    "env",
    [
        "env=cycle schedule.before=3000",
        "env=dyna_maze",
        "env=blocking_maze",
        "env=shortcut_maze",
        "env=gym",
        "env=gym env.id=CliffWalkingSlippery-v1",
    ],
)
def test_every_agent_learns_in_every_world_with_its_defaults(run, env):
    agents = "agent=prioritized_sweeping,dyna_q,dyna_q_plus,path_transfer,step_transfer"
    agents += ",surprise,auto_transfer"
    scores = run(*env.split(), agents, "eval.every=50", runs=10).scores.filter(phase=1)
    regret = dict(scores.group_by("agent").agg(pl.mean("scaled_regret")).rows())
    # With the book's kappa, Dyna-Q+'s bonuses often draw its greedy policy off the route.
    assert regret.pop("dyna_q_plus") < (0.7 if "shortcut" in env else 0.15)
    assert max(regret.values()) < 0.15


@pytest.mark.parametrize(("discount", "horizon"), [(0.9, 300), (0.97, 60), (1, 40)])
def test_a_chain_that_mixes_is_summed_exactly(discount, horizon):
    """Every state leads to most others, so the flow soon only shrinks."""
    world = "env=random_mdp", "env.states=60", "env.successors=40", "env.actions=1"
    world += (f"env.discount={discount}", f"env.horizon={horizon}")
    table, values = api.world(*world), np.zeros(60)
    for _ in range(horizon):
        values = (table.prob * (table.reward + discount * values[table.next])).sum(axis=(1, 2))
    short = "schedule.before=1", "schedule.after=0", "runs=1"
    got = api.run(*world, *short, agent="dyna_q").curves["eval_return"]
    assert got.to_numpy() == pytest.approx(values[0], rel=1e-12)
