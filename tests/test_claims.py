import json

import pytest
from helpers import TINY, write
from made_up import cell, edited, results

from resweep import UserError, api
from resweep.cli import main


def judged(*cells, **claim):
    found = results(*cells, claims=[{"claim": "x", "above": 0, **claim}]).claims
    return found.select("value", "holds").row(0)


def study(where):
    claim = {"claim": "x", "value": {"where": {"agent": "dyna_q"}}, "minus": {"where": where}}
    sweep = {"agent": "dyna_q,dyna_q_plus", "agent.kappa": "0,1"}
    content = {"claims": [claim | {"at_least": -9}], "hydra": {"sweeper": {"params": sweep}}}
    write("study.yaml", json.dumps(content))
    return "study.yaml", *TINY


def test_minus_and_over_inherit_what_they_do_not_state():
    cells = cell("a", [[1, 2, 3, 9]]), cell("b", [[8, 4, 5, 1]])
    value = {"where": {"agent": "a"}, "of": "return", "take": "last", "span": [0, 2]}
    b = {"where": {"agent": "b"}}
    assert judged(*cells, value=value, minus=b) == (3 - 5, False)
    assert judged(*cells, value=value, over=b | {"span": None}) == (3 / 1, True)
    assert judged(*cells, value=value, minus={"take": "first"}) == (3 - 1, True)


@pytest.mark.parametrize(("take", "value"), [("last", 5), ("mean", 4), ("min", 2), ("max", 6)])
def test_cells_of_unequal_length_weigh_the_same(take, value):
    cells = cell("a", [[4, 2]], env="short"), cell("a", [[2, 2, 8, 8]] * 3, env="long")
    assert judged(*cells, value={"where": {}, "of": "return", "take": take})[0] == value


def test_cells_with_the_same_checkpoints_make_one_curve():
    cells = cell("a", [[0, 6]], env="v"), cell("a", [[8, 0]], env="w")
    assert judged(*cells, value={"where": {}, "of": "return", "take": "min"})[0] == 3


def test_a_claim_that_one_of_its_cells_cannot_answer_has_no_verdict():
    short, long = cell("a", [[4, 2]], env="short"), cell("a", [[2, 2, 8, 8]], env="long")
    assert judged(short, long, value={"where": {}, "span": [2, 3]}) == (None, None)
    failed = short[0].model_copy(update={"failure": "it broke"}), None
    assert judged(failed, long, value={"where": {}}) == (None, None)
    assert judged(failed, long, value={"where": {"env": "long"}}) == (0.5, True)


def test_without_evaluation_auto_is_reward():
    unevaluated = cell("a", [[0, 0, 0]], rewards=[4])
    assert judged(unevaluated, value={"where": {}, "of": "auto", "take": "last"})[0] == 8


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"of": "online_regret"}, 1.5),  # of the last phase alone
        ({"of": "online_regret", "phase": 1, "take": "mean"}, 0.25),
        ({"of": "online_regret", "phase": "all"}, 2),
        ({"of": "return", "phase": 1, "take": "last"}, 4),
        ({"of": "dip"}, 5),
        ({"of": "jumpstart", "phase": 1}, 2),
        ({"of": "regret", "phase": "all"}, (7 + 3 * 3.75) / 4),
        ({"of": "never_reached"}, 1),
        ({"of": "detection_delay"}, None),
        ({"of": "dip", "phase": 3}, None),
    ],
)
def test_a_claim_names_its_phase_and_any_measure(value, expected):
    made = cell("a", [[2, 4]], [[8, 3, 6, 8]], online=0.5)
    assert judged(made, value={"where": {}, **value})[0] == expected


def test_backups_are_a_measure_that_is_taken_on_request():
    made = edited(cell("a", [[0, 0.5, 0.5], [0, 0, 0.5], [0, 0, 0]], optimal=0.5), discount=0.9)
    assert judged(made, value={"where": {}, "of": "backups"})[0] == 1.5
    assert "backups_to_solve" not in results(made).summary


@pytest.mark.parametrize("overrides", [[], ["agent=dyna_q,dyna_q_plus,frozen"]])
@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"agnet": "dyna_q"}, "no cell has the key agnet. Did you mean agent?"),
        ({"agent": "dynaq"}, "no cell has agent=dynaq. Did you mean dyna_q?"),
        (
            {"agent": "dyna_q", "agent.kappa": 1},
            "no one cell has all of agent=dyna_q agent.kappa=1",
        ),
    ],
)
def test_a_claim_about_no_cell_is_refused_before_any_work(where, message, overrides):
    with pytest.raises(UserError) as error:
        api.plan(*study(where), *overrides)
    assert f"claims.0.minus.where: {message}" in str(error.value)


def test_where_may_name_an_option_that_is_not_swept(run):
    claims = run(*study({"agent": "dyna_q", "agent.alpha": 0.25}), "agent.alpha=0.25").claims
    assert claims.select("value", "holds").row(0) == (0, True)


def test_a_claim_whose_cells_an_override_leaves_out_is_not_tested(capsys):
    words = study({"agent": "dyna_q_plus", "agent.kappa": 1})
    assert main([*words, "agent=dyna_q_plus", "plot=false"]) == 0
    printed = capsys.readouterr().out
    assert "1 not tested" in printed and "NO" not in printed
