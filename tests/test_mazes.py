import math
from pathlib import Path

import numpy as np
import pytest
from helpers import maze
from hypothesis import given
from hypothesis import strategies as st

import resweep
from resweep import UserError

NORTH, EAST, SOUTH, WEST = range(4)
CLEAN = "Sv#G\n....\n"


def build(text, **options):
    return resweep.world("env=maze", env={"map": text, **options})


def shortest(world):
    return round(math.log(resweep.optimal_return(world), 0.95)) + 1


@pytest.mark.parametrize(
    ("env", "before", "after"), [("blocking_maze", 10, 16), ("shortcut_maze", 16, 10)]
)
def test_the_books_changing_mazes(env, before, after):
    worlds = [resweep.world(env=env, change="move_walls", phase=phase) for phase in (0, 1)]
    assert [shortest(world) for world in worlds] == [before, after]


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5])
def test_scaled_dyna_maze(k):
    world = resweep.world("env=dyna_maze", f"env.scale={k}")
    assert shortest(world) == 13 * k + 1
    assert world.view.cell(int(world.start.argmax())) == (2 * k, 0)
    assert world.horizon == 1000 * 47 * k * k


def test_an_agent_caught_in_a_new_wall_can_step_out():
    world = resweep.world(env="blocking_maze", change="move_walls", phase=1)
    caught = world.view.state_at((3, 8))
    assert world.view.cell(world.next[caught, NORTH, 0]) == (2, 8)
    assert world.next[caught, WEST, 0] == caught


@pytest.mark.parametrize(
    ("text", "options", "best"),
    [
        ("G..S.G", {}, 0.95),
        ("S.G.S..G", {}, 0.95),  # two starts, each two steps from a goal
        ("SG.S..", {"discount": 0.5}, (1 + 0.5) / 2),
        ("A..SG", {"goals": {"G": 1, "a": 5}}, 5 * 0.95**2),
        ("S.G", {"step_cost": 0.1}, -0.1 + 0.95 * 0.9),
        ("SPG\n...", {}, 0.95**3),
        ("SPG\n...", {"pit_reward": 2}, 2),
        ("S<G\n...", {}, 0.95**3),
        ("S>G\n...", {}, 0.95),
        ("SG", {"slip": 0.2}, 0.8 / (1 - 0.95 * 0.2)),
        ("SG", {"failure_prob": 0.5, "horizon": 2}, 0.5 + 0.95 * 0.25),
        ("S..G", {"starts": [[0, 2]]}, 1),
        ("S..G", {"starts": [[0, 2]], "eval_starts": [[0, 1]]}, 0.95),
    ],
)
def test_small_mazes_solved_by_hand(text, options, best):
    assert resweep.optimal_return(build(text, **options)) == pytest.approx(best)


def test_a_pit_can_lead_back_to_the_start():
    world = build(".SPG\n....", pit_ends=False, pit_reward=-100)
    outcome = [array[1, EAST, 0] for array in (world.next, world.reward, world.terminal)]
    assert outcome == [1, -100, False]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        "\n \n    Sv#G  \n\t....\n\n",
        CLEAN.lower(),
        CLEAN.upper().strip(),
    ],
)
def test_a_map_as_people_save_it(saved):
    Path("map.txt").write_bytes(saved.encode())
    from_file = resweep.world("env=maze", "env.map_file=map.txt")
    assert from_file.digest() == build(saved).digest() == build(CLEAN).digest()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S..\n..\n..G", "line 2, column 3: this row has 2 cells"),
        ("\n  S.x\n  ..G", "line 2, column 5: unknown symbol 'x'"),
        ("S..\n\n..G", "line 2, column 1: this row has 0 cells"),
        ("..G", "no start"),
        ("S..", "no goal"),
        ("S.G\n.##\n.#G", "line 3, column 3: this goal cannot be reached"),
        ("SG.G", "column 4: this goal cannot be reached.* other goals"),
        ("S<G", "line 1, column 3: this goal cannot be reached"),
        ("SG#S", "line 1, column 4: no goal can be reached"),
        (" \n", "empty"),
    ],
)
def test_bad_maps(text, message):
    with pytest.raises(UserError, match=message):
        build(text)


def test_a_new_map_must_be_the_same_size():
    with pytest.raises(UserError, match=r"change\.map is 2 by 2 cells, but env\.map is 1 by 4"):
        resweep.world(*maze("S..G"), "change=move_walls", "change.map='S.\n.G'")


@given(st.text("SG#.Pv<x$\\{ \n\r\ufeffß", max_size=14) | st.text(max_size=6))
def test_any_text_gives_a_world_or_a_clear_message(text):
    Path("map.txt").write_bytes(text.encode())
    try:
        world = resweep.world("env=maze", "env.map_file=map.txt")
    except UserError as error:
        assert str(error).startswith("env.map")
    else:
        assert resweep.optimal_return(world) > 0


@given(st.lists(st.text("....#Pv<", min_size=3, max_size=3), min_size=1, max_size=3))
def test_any_grid_gives_a_solvable_world_or_says_why_not(rows):
    try:
        world = build("\n".join(["S..", *rows, "..G"]))
    except UserError as error:
        assert "cannot be reached" in str(error)
    else:
        assert resweep.optimal_return(world) > 0
        assert np.allclose(world.prob.sum(axis=2), 1)


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        (" S#\n#G ", (".S#", "#G.")),
        (" S.\n.G ", (".S.", ".G.")),
        ("S#G\n   \n", ("S#G", "...")),
        ("#S #\n## #\nG  #", ("#S.#", "##.#", "G..#")),
        ("  S#\n  G#", ("S#", "G#")),
        ("S.#\n    .G.\n", ("S.#", ".G.")),
    ],
)
def test_spaces_are_floor_where_they_make_the_map_a_rectangle(text, drawn):
    assert build(text).view.tiles == drawn


@pytest.mark.parametrize("text", [" S#\n#G", "S . G\n. . .", "S.. ..G", "  S #\n  # G"])
def test_a_space_that_may_be_floor_or_layout_is_refused(text):
    with pytest.raises(UserError, match="may be floor or only layout"):
        build(text)
