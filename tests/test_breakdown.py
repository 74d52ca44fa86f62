"""Rankings in parts of a study, and ratios to the best rival."""

import numpy as np
import pytest
from helpers import write
from made_up import cell, results, with_losses

from resweep import UserError, api
from resweep.analysis.measures.intervals import bootstrap, resample
from resweep.analysis.tables import leaders_table

LOSSES = {
    ("maze_1", "none"): (10, 20, 40),
    ("maze_1", "drift"): (30, 20, 40),
    ("maze_2", "none"): (10, 50, 40),
    ("lock", "drift"): (90, 60, 30),
}


def study():
    cells = [
        with_losses(agent, [loss - 1, loss + 1], case=case, change=change)
        for (case, change), losses in LOSSES.items()
        for agent, loss in zip("abc", losses, strict=True)
    ]
    return results(*cells, stats={"parts": {"mazes": ["maze_*"]}, "by": ["case", "change"]})


def rows(found, *columns, ranking="greedy", part="all", value=None):
    own = found.breakdown.filter(ranking=ranking, part=part)
    return own.filter(own["value"].eq_missing(value)).select(columns).rows()


def test_each_slice_has_its_own_means_and_rivals():
    found, columns = study(), ("competitor", "mean", "best_other", "ratio")
    assert rows(found, *columns, part="mazes") == [
        ("a", 0.15, "b", pytest.approx(15 / 35)),
        ("b", 0.35, "a", pytest.approx(35 / 15)),
        ("c", 0.4, "a", pytest.approx(40 / 15)),
    ]
    assert rows(found, *columns, part="mazes", value="drift")[0][:3] == ("b", 0.2, "a")
    assert rows(found, *columns, value="drift")[0] == ("c", 0.35, "b", pytest.approx(35 / 40))
    assert rows(found, "groups", part="mazes", value="lock") == []
    assert leaders_table(found, 2)["best greedy"].to_list() == ["c 0.367", "a 0.15"]


def test_the_whole_is_the_ranking():
    columns = "competitor", "rank", "mean", "mean_low", "mean_high"
    for ours, theirs in zip(rows(study(), *columns), study().ranking[columns].rows(), strict=True):
        assert ours == pytest.approx(theirs)


def test_a_ratios_interval_is_paired():
    hardness = np.arange(2, 42, 2)
    halved = with_losses("a", hardness / 2)
    paired = results(halved, with_losses("b", hardness))
    assert rows(paired, "ratio_low", "ratio_high")[0] == pytest.approx((0.5, 0.5))
    low, high = rows(
        results(halved, with_losses("b", hardness, seed=1)), "ratio_low", "ratio_high"
    )[0]
    assert low < 0.4 and high > 0.6


def test_a_ratios_interval_holds_the_truth_among_equal_rivals():
    rng, held = np.random.default_rng(0), 0
    for _ in range(60):
        hardness = rng.uniform(0.2, 1.8, 20)
        cells = [
            with_losses(name, size * hardness * rng.uniform(0.5, 1.5, 20))
            for name, size in zip("abcde", (8, 20, 20, 20, 20), strict=True)
        ]
        low, high = rows(results(*cells), "ratio_low", "ratio_high")[0]
        held += low < 0.4 < high
    assert held >= 52


def test_ratios_that_do_not_exist():
    columns = "ratio", "ratio_high"
    assert rows(results(with_losses("a", [1, 2])), *columns, "best_other") == [(None,) * 3]
    perfect = results(with_losses("a", [0, 0]), with_losses("b", [1, 3]))
    assert rows(perfect, *columns) == [(0, 0), (None, None)]
    nearly = results(with_losses("a", [0, 0, 3]), with_losses("b", [2, 2, 2]))
    assert rows(nearly, *columns)[1] == (pytest.approx(2), None)


def test_where_higher_is_better():
    cells = [cell(name, [[0, last]] * 2) for name, last in (("a", 2), ("b", 8), ("c", 4))]
    found = results(*cells, rank_by="final_performance")
    own = rows(found, "competitor", "mean", "best_other", "ratio", ranking="final_performance")
    assert own == [("b", 8, "c", 2), ("c", 4, "b", 0.5), ("a", 2, "b", 0.25)]


def test_shared_resamples_give_scipys_interval():
    data = np.random.default_rng(0).exponential(size=(3, 17))
    theirs = resample(lambda drawn: data[:, drawn].mean(axis=-1), [np.arange(17)], 17, data.size)
    assert np.allclose(bootstrap(data), theirs, rtol=1e-12)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("stats.parts.x=[mase]", "there is no case mase. Did you mean maze?"),
        ("stats.parts.x=[]", "must list one or more"),
        ("stats.parts.all=[maze]", "a part cannot be called all"),
        ("stats.by=[chang]", "Did you mean change?"),
        ("stats.by=[agent]", "no part of a setting"),
    ],
)
def test_slips_are_refused(override, message):
    write("study.yaml", "cases: {maze: {env: dyna_maze}}")
    with pytest.raises(UserError, match=message):
        api.plan("study.yaml", override)
