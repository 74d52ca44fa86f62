"""`env=table`: arrays in an .npz."""

import json
import tracemalloc
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import write
from scipy.sparse import csr_array

import resweep
import resweep.gym
from resweep import UserError, api
from resweep.worlds import npz

# A forest of three ages. Waiting risks a fire, and cutting starts it over.
P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
R = np.array([[0, 0], [0, 1], [4, 2]])
BY_OUTCOME = R.T[:, :, None].repeat(3, axis=2)
FOREST = "env=table", "env.file=world.npz", "env.discount=0.9"
# A corridor. Action 0 stays, and action 1 moves on to the last state, which absorbs.
CORRIDOR = {"P": [np.eye(3), np.eye(3)[[1, 2, 2]]], "R": [[-1, -1], [-1, -1], [0, 0]]}


def build(*overrides, **arrays):
    np.savez("world.npz", **arrays)
    return resweep.world(*FOREST, *overrides)


def best(*overrides, **arrays):
    return resweep.optimal_return(build(*overrides, **arrays))


def edited(array, where, value):
    array = array.astype(float)
    array[where] = value
    return array


@pytest.mark.parametrize(
    "arrays",
    [
        {"P": P, "R": R},
        {"P": P, "R": BY_OUTCOME},
        {"P": P, "R": np.where(P > 0, BY_OUTCOME, np.nan)},
        {"p": P, "r": R},
        {"arr_0": P, "arr_1": R},
        {"Transitions": P, "reward": R},
        {"P": P.astype("f4"), "R": R.astype("u1")},
        {"P": P.astype(">f8"), "R": R.astype("f2")},
        {"P": np.asfortranarray(P), "R": np.asfortranarray(R)},
        {"P": P, "R": np.asfortranarray(BY_OUTCOME)},
        {"P": edited(P, (0, 0, 2), 1 - 0.9 - 0.1), "R": R},
    ],
)
def test_the_forest_however_it_is_saved(arrays, capsys):
    assert best(**arrays) == pytest.approx(26.244, abs=1e-5)
    assert not capsys.readouterr().err


@pytest.mark.parametrize("shape", [(7,), (7, 3), (3, 7, 7)])
@pytest.mark.parametrize("order", "CF")
def test_against_value_iteration_on_the_arrays(shape, order, monkeypatch):
    monkeypatch.setattr(npz, "_PIECE", 10)
    rng = np.random.default_rng(0)
    p = rng.random((3, 7, 7)) * (rng.random((3, 7, 7)) < 0.4) + np.eye(7) / 10
    p /= p.sum(axis=2, keepdims=True)
    r, start = rng.normal(size=shape), rng.dirichlet(np.ones(7))
    means, values = (p * r).sum(axis=2) if r.ndim == 3 else r.T, np.zeros(7)
    for _ in range(400):
        values = (means + 0.9 * p @ values).max(axis=0)
    found = best(P=np.asarray(p, order=order), R=np.asarray(r, order=order), start=start)
    assert found == pytest.approx(start @ values, abs=1e-7)


@pytest.mark.parametrize(
    "row", [[0.333] * 3, [0.3333] * 3, [0.167, 0.167, 0.667], np.full(3, 1 / 3, "f4")]
)
def test_rounded_rows_are_scaled(row):
    world = build(P=edited(P, (1, 2), row), R=R)
    assert world.prob[2, 1] == pytest.approx(np.array(row, float) / np.sum(row, dtype=float), 1e-12)


def sparse_matrices():
    held = np.empty(2, object)
    held[:] = [csr_array(each) for each in P]
    return held


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"P": edited(P, (0, 1, 2), 0.8)}, r"P\[0, 1\] \(action 0, state 1\) sums to 0.9,"),
        ({"P": edited(P, (0, 1, 2), 0.899)}, r"P\[0, 1\] .* sums to 0.999,"),
        ({"P": P * 0.9999}, "sums to 0.9999, .* 6 rows are wrong"),
        ({"P": edited(P, (1, 2), 0)}, r"P\[1, 2\] .* sums to 0, .* ends the episode"),
        ({"P": P * 0}, "sums to 0,"),
        ({"P": edited(P, (1, 2, 1), np.nan)}, r"P\[1, 2, 1\] is nan"),
        ({"P": edited(P, (1, 0), [1.5, -0.5, 0])}, r"P\[1, 0, 1\] is -0.5"),
        ({"P": P.transpose(1, 0, 2)}, r"shape \(3, 2, 3\).* P.transpose\(1, 0, 2\)"),
        ({"P": P.transpose(1, 2, 0)}, r"shape \(3, 3, 2\).* P.transpose\(2, 0, 1\)"),
        ({"P": P.transpose(0, 2, 1)}, r"columns .* P.transpose\(0, 2, 1\)"),
        ({"P": P[0]}, r"shape \(3, 3\).* P\[None\]"),
        ({"P": np.zeros((0, 3, 3))}, "0 actions"),
        ({"P": sparse_matrices()}, "Python objects.*toarray"),
        ({"P": P.astype(complex)}, "real numbers, not complex"),
        ({"R": R.T}, r"R has shape \(2, 3\).* save R.T"),
        ({"R": BY_OUTCOME.transpose(1, 0, 2)}, r"R.transpose\(1, 0, 2\)"),
        ({"R": R[:, :1]}, r"R has shape \(3, 1\).* save R.ravel\(\)"),
        ({"R": np.zeros(5)}, r"R has shape \(5,\).* of shape \(3, 2\)"),
        ({"R": edited(R, (2, 1), -np.inf)}, r"R\[2, 1\] is -inf"),
        ({"R": edited(BY_OUTCOME, (0, 1, 2), np.nan)}, r"R\[0, 1, 2\] is nan"),
        ({"start": 3}, "start must be one state from 0 to 2"),
        ({"start": [0.5, 0.2, 0]}, "or 3 chances that sum to 1"),
        ({"start": [1.5, -0.5, 0]}, "or 3 chances that sum to 1"),
    ],
)
def test_a_fault_in_the_arrays_is_named(arrays, message):
    with pytest.raises(UserError, match=rf"env.file: in .*world.npz, .*{message}"):
        build(**{"P": P, "R": R} | arrays)


def test_a_file_that_does_not_hold_the_arrays():
    with pytest.raises(UserError, match=r"env\.file: name the file"):
        resweep.world("env=table")
    with pytest.raises(UserError, match=r"cannot read .*world\.npz: No such file"):
        resweep.world(*FOREST)
    with pytest.raises(UserError, match="no array R, only P, costs"):
        build(P=P, costs=R)
    np.savez("whole.npz", P=P, R=R)
    np.save("one.npy", P)
    whole = Path("whole.npz").read_bytes()
    flipped = whole.replace(np.float64(0.9).tobytes(), np.float64(0.8).tobytes())
    for content in b"", b"1,0\n0,1", Path("one.npy").read_bytes(), whole[:-30], flipped:
        Path("world.npz").write_bytes(content)
        with pytest.raises(UserError, match=r"is not an \.npz, or is damaged"):
            resweep.world(*FOREST)


@pytest.mark.parametrize(
    ("shape", "message"),
    [((300, 5, 5), "300 actions"), ((4, 10**5, 10**5), "40,000,000,000 entries")],
)
def test_a_shape_past_the_limits_is_refused_from_the_header_alone(shape, message):
    with zipfile.ZipFile("world.npz", "w") as archive:
        for name in "PR":
            with archive.open(f"{name}.npy", "w") as stream:
                header = {"descr": "<f8", "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(stream, header)
    with pytest.raises(UserError, match=message):
        resweep.world(*FOREST)


def test_zeros_take_no_memory_but_one_long_row_does():
    n = 6400
    p = np.eye(n, dtype=bool)[None, ::-1]
    np.savez("world.npz", P=p, R=np.ones(n))
    tracemalloc.start()
    world = resweep.world(*FOREST)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert world.next[:, 0].tolist() == [[state] for state in reversed(range(n))]
    assert peak < p.nbytes / 2
    p[0, 3] = True
    with pytest.raises(UserError, match=r"row P\[0, 3\] leads to 6,400 states"):
        build(P=p, R=np.ones(n))


def test_what_cannot_be_checked_or_is_not_read_is_said(capsys):
    world = build(P=[np.eye(2), np.eye(2)[::-1]], R=[[1, 2], [3, 4]], V=[0, 0])
    assert world.reward[..., 0].tolist() == [[1, 2], [3, 4]]
    assert world.next[..., 0].tolist() == [[0, 1], [1, 0]]
    said = capsys.readouterr().err
    assert "as many states as actions" in said and "not read: V." in said


def test_starts():
    assert best(P=P, R=R, start=2) == pytest.approx(33.484)
    assert best(P=P, R=R, start=[0.5, 0.5, 0]) == pytest.approx((26.244 + 29.484) / 2)
    assert best("env.starts=[1]", P=P, R=R, start=2) == pytest.approx(29.484)


def test_the_horizon_follows_the_discount():
    assert build(P=P, R=R, gamma=0.5).discount == 0.9
    assert resweep.world(*FOREST[:2]).discount == 0.5
    assert best("env.horizon=2", P=P, R=R) == pytest.approx(0.9 * 0.9)
    assert build("env.discount=1", P=P, R=R).horizon == 1000
    later = resweep.world(*FOREST, "change=reconfigure", "change.env={discount:0.99}", phase=1)
    assert resweep.optimal_return(later) == pytest.approx(4 * (0.9 * 0.99) ** 2 / (1 - 0.99))
    np.savez("world.npz", P=P, R=R, discount=2)
    with pytest.raises(UserError, match="discount must be one number"):
        resweep.world(*FOREST[:2])


def test_a_horizon_that_the_limit_cuts_short_is_said(capsys):
    build("env.discount=0.9999", P=P, R=R)
    build("env.discount=0.999999", "env.horizon=10", P=P, R=R)
    assert not capsys.readouterr().err
    assert build("env.discount=0.999999", P=P, R=R).horizon == 10**6
    assert "the discount is still 0.37" in capsys.readouterr().err


def test_an_absorbing_state_ends_the_episode_and_changes_no_value():
    ending, endless = build(**CORRIDOR), build("env.absorbing_ends=false", **CORRIDOR)
    assert ending.terminal[..., 0].tolist() == [[False, False], [False, True], [True, True]]
    assert not endless.terminal.any()
    assert [*map(resweep.optimal_return, (ending, endless))] == pytest.approx([-1.9, -1.9])
    assert not build(P=CORRIDOR["P"], R=[0, 0, 1]).terminal.any()
    assert ending.idle_reward == -1


def test_an_absorbing_first_state_is_no_default_start():
    backward = {"P": np.flip(CORRIDOR["P"], (1, 2)), "R": [0, -1, -1]}
    with pytest.raises(UserError, match=r"Set env\.starts"):
        build(**backward)
    assert best("env.starts=[2]", **backward) == pytest.approx(-1.9)


SHORT = "agent=dyna_q", "runs=1", "workers=1", "schedule.before=1", "schedule.after=4"
OTHER = "{name:reconfigure,env:{file:other.npz}}"


@pytest.mark.parametrize(
    ("change", "factors"),
    [
        (["change=reconfigure", "change.env.file=other.npz"], {2}),
        (["change=switch", "change.every=2", f"change.among=[none,{OTHER}]"], {1, 2}),
        (["change=drift", f"change.to={OTHER}"], {1, 1.25, 1.5, 1.75, 2}),
    ],
)
def test_changes_to_another_file(run, change, factors):
    np.savez("world.npz", P=P, R=R)
    np.savez("other.npz", P=P, R=2 * R)
    optimal = run(*FOREST, *SHORT, *change).curves.filter(phase=1)["optimal_return"]
    assert {round(each / 26.244, 6) for each in optimal} == factors


def test_the_best_stationary_policy_has_no_regret(run):
    np.savez("world.npz", P=P, R=[[0, 0], [0, 1], [1, 2]])  # cutting is best only at the very end
    results = run(*FOREST, *SHORT, "schedule.before=100")
    assert results.summary["regret"].to_list() == [0]


def test_an_edited_file_is_not_served_stale(run):
    for factor in 1, 2:
        np.savez("world.npz", P=P, R=factor * R)
        assert run(*FOREST, *SHORT).curves["optimal_return"][0] == pytest.approx(factor * 26.244)
    env = api.plan(*FOREST).cells[0].env
    np.savez("world.npz", P=P, R=R)
    with pytest.raises(UserError, match="changed since the command began"):
        env.build()


def test_a_file_beside_its_yaml_is_rerun_from_another_folder(cli):
    write("conf/env/forest.yaml", "defaults: [table, _self_]\nfile: forest.npz\ndiscount: 0.9")
    np.savez_compressed("conf/env/forest.npz", P=P, R=R)
    cli("-cd", "conf", "env=forest", *SHORT, "plot=false", "hydra.run.dir=first")
    cli("rerun", "../first", "hydra.run.dir=../second", cwd="conf")
    assert resweep.load("first").curves.equals(resweep.load("second").curves)
    env = json.loads(Path("second/manifest.json").read_text())["cells"][0]["config"]["env"]
    assert env["file"] == str(Path("conf/env/forest.npz").absolute())


def test_in_gymnasium():
    np.savez("world.npz", P=P, R=R)
    env = gymnasium.make("resweep/World-v0", base="table", env={"file": Path("world.npz")})
    assert sorted(env.unwrapped.P[2][0]) == [(0.1, 0, 4, False), (0.9, 2, 4, False)]
    assert env.reset(seed=0)[0] == 0


def test_worlds_are_named_by_their_files():
    for name in "world", "other":
        np.savez(f"{name}.npz", P=P, R=R * len(name))
    plan = api.plan(*FOREST, "change=switch", "change.every=2", f"change.among=[none,{OTHER}]")
    assert plan.cells[0].worlds.names == ["the original world", "reconfigure file=other.npz"]


def test_folders_from_before_and_after_an_edit_do_not_merge(run):
    for folder, factor, seed in ("a", 1, 0), ("b", 1 + 1e-15, 1), ("c", 2, 2):
        np.savez("world.npz", P=P, R=factor * R)
        resweep.save(
            run(*FOREST, *SHORT, agent={"alpha": factor / 2}, seed=seed, plot=False), folder
        )
    assert len(resweep.load("a", "b").summary) == 2
    with pytest.raises(UserError, match=r"a and c both have the setting `table, none`.* files"):
        resweep.load("a", "c")
