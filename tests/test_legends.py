"""Maps in other tools' symbols and separators."""

import io
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from helpers import write
from hypothesis import given, settings
from hypothesis import strategies as st

import resweep
from resweep import UserError, api
from resweep.errors import note_once
from resweep.worlds.legend import Legend
from resweep.worlds.maze_map import Map

OURS = ("S..#", "##..", "G...")
GRID = np.array([[2, 0, 0, 1], [1, 1, 0, 0], [3, 0, 0, 0]])
DIGITS = {0: ".", 1: "#", 2: "S", 3: "G"}
PACMAN = {"%": "#", "P": "S", ".": "G"}
SPACE = {"space": "floor"}


def tiles(text, legend=None, **options):
    return resweep.world("env=maze", env={"map": text, "legend": legend, **options}).view.tiles


def savetxt(grid=GRID, **options):
    np.savetxt(text := io.StringIO(), grid, **options)
    return text.getvalue()


@pytest.mark.parametrize(
    ("text", "legend"),
    [
        ("P  %\n%%  \n.   ", PACMAN),
        ("P  %\n%%\n.", PACMAN),
        ("P o%\n%%\n.", PACMAN | {"o": "floor"} | SPACE),
        ("SFFX\nXXFF\nGFFF", {"F": "floor", "X": "Wall"}),
        ("sffx\nxxff\ngfff", {"F": "floor", "X": "wall"}),
        ("SooO\nOOoo\nGooo", {"o": ".", "O": "#"}),
        ("G##.\n..##\nS###", {"G": "S", "S": "G", "#": ".", ".": "#"}),
        ("S,,;\n;;,,\nG,,,", {",": "floor", ";": "wall"}),
        ("S..\n  ..\nG...", {" ": "#"}),
        ("🐭⬜\ufe0f⬜⬛\n⬛⬛⬜⬜\n🧀⬜⬜⬜", {"🐭": "S", "🧀": "G", "⬜\ufe0f": ".", "⬛": "#"}),
        ("2001\n1100\n3000", DIGITS),
        ("2  1\n11\n3", DIGITS),
        ("S,.,.,#\n#,#,.,.\nG,.,.,.", None),
        ("S,,,#\n#,#,,\nG,,,", None),
        ("S,.,,#\n#,#,,\nG,,,", None),
        ("S\t\t\t#\n#\t#\t\t\nG\t\t\t", None),
        ("S\t\t\t#\n#\t#\nG", None),
        ('"S"; "."; ""; "#"\n#;#; ;.\nG;.;.;.', None),
        ("sep=;\n2;0;0;1\n1;1;0;0\n3;0;0;0", DIGITS),
        ("2,0,0,1,\n1,1,0,0,\n3,0,0,0,\n,,,,", DIGITS),
        (",,,,\n,2,0,0,1\n,1,1,0,0\n,3,0,0,0", DIGITS),
        ("2,0,0,1\r\r\n1,1,0,0\r\r\n3,0,0,0\r\r\n", DIGITS),
        ("2,0,,1\n1,1,0,0\n3,0,0,0", DIGITS | SPACE),
        ("in,,,rock\nrock,rock,,\nout,,,", {"in": "start", "out": "goal", "rock": "wall"}),
        (" 2  0  0 -1\n-1 -1  0  0\n10  0  0  0", {2: "S", 0: ".", -1: "#", 10: "G"}),
        (savetxt(), DIGITS),
        (savetxt(header="My maze", footer="the end"), DIGITS),
        (savetxt(fmt="%d"), DIGITS),
        (savetxt(fmt="%3d"), DIGITS),
        (savetxt(fmt="%.1f", delimiter=","), DIGITS),
        (savetxt(-1.0 * GRID, delimiter="\t"), {0.0: ".", -1.0: "#", "-2.00": "S", -3: "G"}),
        (str(GRID), DIGITS),
        (str(1.0 * GRID), DIGITS),
        (str(GRID.tolist()), DIGITS),
        (repr(GRID), DIGITS),
        (repr(GRID.astype("u1")), DIGITS),
        (str(list(OURS)), None),
        (str(np.array(OURS)), None),
        ('[\n  "SFFX",\n  "XXFF",\n  "GFFF"\n]\n', {"F": "floor", "X": "wall"}),
        (GRID, DIGITS),
        (np.asarray(OURS, dtype="c"), None),
        ([list(row) for row in OURS], None),
    ],
)
def test_one_maze_as_other_tools_write_it(text, legend):
    assert tiles(text, legend) == OURS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("separator", ",;\t")
def test_as_a_spreadsheet_saves_it(encoding, separator):
    text = "\ufeff" * (encoding == "utf-16-be") + savetxt(fmt="%d", delimiter=separator)
    Path("map.csv").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    legend = "env.legend={0:floor,1:wall,2:start,3:goal}"
    assert resweep.world("env=maze", "env.map_file=map.csv", legend).view.tiles == OURS


@pytest.mark.parametrize(
    ("text", "legend", "drawn"),
    [
        ("   S\n ##\nG", None, ("...S", ".##.", "G...")),
        ("#####\n#S G#  \n#####", None, ("#####", "#S.G#", "#####")),
        ("  #####  \n  #S G#  \n  #####  ", None, ("#####", "#S.G#", "#####")),
        ("S G\n\n # \n##", None, ("S.G", "...", ".#.", "##.")),
        (" S#\n#G", SPACE, (".S#", "#G.")),
        ("  S #\n  # G", SPACE, ("..S.#", "..#.G")),
        ("S\n#\t\t#\n\t\tG", SPACE, ("S..", "#.#", "..G")),
        ("S\t\t\n\t\t\n\t\tG", None, ("S..", "...", "..G")),
        ("S,,\n#,#,\nG,,", None, ("S..", "##.", "G..")),
        ('["in", "out"]', {"in": "start", "out": "goal"}, ("SG",)),
        ("0,1,2\n0,0,0\n3,0,0", DIGITS, (".#S", "...", "G..")),
    ],
)
def test_blanks_at_the_edges(text, legend, drawn):
    assert tiles(text, legend) == drawn


def test_an_empty_edge_that_is_read_as_floor_is_said(capsys):
    note_once.cache_clear()
    assert tiles("S,,G,\n,,,", SPACE) == ("S.G.", "....")
    assert not capsys.readouterr().err
    assert tiles("S,,G,\n,,,") == ("S.G.", "....")
    assert "env.map has an empty last row and last column" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "legend", "message"),
    [
        ("2,0,,1\n1,1,0,0\n3,0,0,0", DIGITS, "line 1, cell 3: this empty cell may be floor"),
        ("S,.\n,\n.,G", None, "line 2, cell 1: this empty cell may be floor"),
        ("\tS\nG\t", None, "this empty cell may be floor"),
        ("####\n\n# SG#\n\n####", None, "line 2, column 1: this empty line may be floor"),
        ("S#G\n##", None, "line 2, column 3: this row has 2 cells"),
        ("2,0,0\n\n0,3", DIGITS, "line 3, cell 3: this row has 2 cells"),
        ("0,1,2\n2,0,0\n3,0,0", DIGITS, "the first row counts up"),
        (",0,1\n0,2,0\n1,0,3", DIGITS, "the first row counts up"),
        ("0,2,0\n1,0,0\n2,0,3", DIGITS, "the first column counts up"),
        ("0,1\n2,0\n0,0\n0,3", DIGITS, "the first row counts up"),
        ("0,2,0,0\n1,0,0,3", DIGITS, "the first column counts up"),
        (np.stack([GRID, GRID]), DIGITS, "nested three deep"),
        (str(GRID[:, :, None]), DIGITS, "nested three deep"),
        (",2,0\n,0,7\n,0,3", DIGITS, "line 2, cell 3: unknown symbol '7'"),
        ("S.,.\n...G", None, "line 1, column 3: unknown symbol ','"),
        ("S.,.\n.,.G", None, "Cells are parted at each ','"),
        ("Pp.", PACMAN, "unknown symbol 'p'"),
        ("%P.%", None, r"reads \. as floor, P as pit"),
        ("P.G", None, "no start: .* env.legend"),
        ("SxG", "{x floor}", "must be a mapping"),
        ("SxG", {"x": None}, "'x' has no meaning"),
        ("SxG", {"x": "lava"}, "'x' cannot mean 'LAVA'"),
        ("SxG", {"x": "A"}, "env.goals"),
        ("S1G", {1: "floor", "1.0": "wall"}, "'1' has two meanings"),
    ],
)
def test_what_is_unclear_or_wrong_is_named(text, legend, message):
    with pytest.raises(UserError, match=message):
        tiles(text, legend)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("env.map_file=bad.txt", r"bad\.txt, line 2, column 2: unknown symbol"),
        ("env.map_file=long.txt env.legend.G=floor", r"long\.txt has no goal"),
        ("env.map=SG change=move_walls change.map_file=bad.txt", r"bad\.txt, line 2"),
        ("env.map=SG change=reconfigure change.env.map_file=bad.txt", r"bad\.txt, line 2"),
        ("env.map=SG change=move_walls change.map_file=long.txt", r"long\.txt is 1 by 3 cells"),
    ],
)
def test_a_fault_in_a_file_names_the_file(overrides, message):
    Path("bad.txt").write_text("S.\nGx")
    Path("long.txt").write_text("S.G")
    with pytest.raises(UserError, match=message):
        resweep.world("env=maze", *overrides.split())
    with pytest.raises(UserError, match=r"^env\.map, line 2"):
        tiles("S.\nGx")


def suggested(text):
    with pytest.raises(UserError, match="unknown symbol") as caught:
        tiles(text)
    return re.search(r"env\.legend=(\{.*\})", str(caught.value))[1]


def test_the_legend_in_a_message_works_in_yaml_and_on_the_command_line():
    assert suggested("SFH\nFFG") == "{F: floor, H: pit}"
    legend = suggested(savetxt(-GRID))
    assert legend == '{-1: "?", -2: "?", -3: "?", 0: "?"}'
    for meaning in "wall", "start", "goal", "floor":
        legend = legend.replace("?", meaning, 1)
    write("map.txt", savetxt(-GRID))
    write("env/mine.yaml", f"defaults: [maze, _self_]\nmap_file: ../map.txt\nlegend: {legend}")
    assert resweep.world("env=mine", config_dir=".").view.tiles == OURS
    typed = resweep.world("env=maze", "env.map_file=map.txt", f"env.legend={legend}")
    assert typed.view.tiles == OURS
    assert resweep.world("env=mine", "env.legend.0=start", config_dir=".").view.tiles[1] == "##SS"


@pytest.mark.parametrize("symbol", ["x", "%", "'", "$", "null", "TRUE", "on"])
def test_the_legend_in_a_message_can_be_pasted_into_a_shell(symbol):
    text = f"S,{symbol},.\n.,.,G"
    with pytest.raises(UserError) as caught:
        tiles(text)
    (override,) = shlex.split(re.search("Set (.*), where", str(caught.value))[1])
    filled = override.replace("?", "wall")
    assert resweep.world("env=maze", filled, env={"map": text}).view.tiles == ("S#.", "..G")


@pytest.mark.parametrize(
    "legend",
    [
        '{"#": ".", "~": "#", "%": "S", "€": "G"}',
        "{'#':floor,'~':wall,%:start,'€':goal}",
        "{#:., ~ : #, %:S,€:G}",
    ],
)
def test_a_legend_on_the_command_line_takes_any_symbol(legend):
    maze = "env=maze", "env.map='%#€~'", "env.legend={%:wall}"
    assert resweep.world(*maze, f"env.legend={legend}").view.tiles == ("S.G#",)
    later = "change=reconfigure", f"change.env={{map:'%~\n#€',legend:{legend}}}"
    assert resweep.world("env=maze", "env.map='S.\n.G'", *later, phase=1).view.tiles == ("S#", ".G")


def test_rows_on_the_command_line_need_no_quotes():
    assert resweep.world("env=maze", "env.map=[S.#,#>G]").view.tiles == ("S.#", "#>G")
    switch = "change=switch", "change.every=2", "change.among=[none,{name:move_walls,map:G<S}]"
    among = api.plan("env=maze", "env.map=S.G", *switch).cells[0].config["change"]["among"]
    assert among[1]["map"] == "G<S"


def test_a_colon_in_a_value_makes_no_key():
    assert api.plan("names={dyna_q:Régret: ours}").settings.names["dyna_q"] == "Régret: ours"


def test_a_symbol_can_be_another_goal():
    world = resweep.world(
        "env=maze", env={"map": "$S*", "legend": {"$": 5, "*": "goal"}, "goals": {5: 7}}
    )
    assert resweep.optimal_return(world) == 7


@pytest.mark.parametrize(
    "second", ["env.moved_map='P%\n .'", "change.map='P%\n .'", "change.map_file=second.csv"]
)
def test_the_legend_holds_for_a_second_map(second):
    write("second.csv", "P;%\n;.")
    env = {"map": "P \n%.", "legend": PACMAN}
    world = resweep.world("env=maze", "change=move_walls", second, env=env, phase=1)
    assert world.view.tiles == ("S#", ".G")


@settings(max_examples=300)
@given(
    st.text('SG#.0123-e ,;\t"[]\n\n', max_size=20), st.sampled_from([{}, {"0": "."}, {" ": "#"}])
)
def test_any_text_gives_a_grid_or_a_clear_message(text, entries):
    try:
        grid = Map(text, Legend(entries, "G"), "env.map").grid
    except UserError as error:
        assert str(error).startswith("env.map")
    else:
        assert (grid == "S").sum() == text.count("S")
