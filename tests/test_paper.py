"""Figures and tables for a paper: their size, words, styles, fonts, and that they compile."""

import copy
import os
import re
import shutil
import subprocess
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import plotnine as p9
import pytest
from helpers import EXAMPLES, TINY
from made_up import cell, results, with_losses
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

import resweep
from resweep import UserError, api
from resweep.analysis import figures
from resweep.analysis.names import Names
from resweep.analysis.pictures.scenes import draw_scenes
from resweep.analysis.pictures.styles import styled_roles
from resweep.experiment.manifest import Manifest

HOSTILE = '[*\\end{x} $a^b_c$ 5% #1 & ~{ <|> -- "ε" λ Δ é ą 中 \\\\'
RISING = [[0, 1, 2, 4, 8], [0, 3, 4, 6, 10]]


def two_agents(**given):
    cells = [
        cell(agent, np.array(RISING) * scale, online=scale, env=env, **{"env.reward_noise": 0.5})
        for env in ("riverswim", "my_world")
        for agent, scale in (("psrl", 1), ("dyna_q_plus", 0.5))
    ]
    return results(*cells, **given)


def drawn(plot):
    figure = copy.deepcopy(plot).draw()  # plotnine draws a plot only once
    figure.draw_without_rendering()
    return figure


def texts(figure):
    return [each for each in figure.findobj(Text) if each.get_visible() and each.get_text()]


def words(figure):
    return {" ".join(each.get_text().split()) for each in texts(figure)}


@pytest.mark.parametrize("y", ["return", "online_regret", "final_performance"])
def test_size_and_font_and_that_all_text_fits(y):
    names = {"psrl": "Posterior sampling for reinforcement learning, with a very long name"}
    plot = two_agents().plot(y=y, width=3.25, height=3, font_size=7, font="serif", names=names)
    figure = drawn(plot)
    assert {(each.get_size(), *each.get_family()) for each in texts(figure)} == {(7, "STIXGeneral")}
    for text in texts(figure):
        box = text.get_window_extent()
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
    plot.save("a.pdf", verbose=False)
    assert b"/MediaBox [ 0 0 234 216 ]" in Path("a.pdf").read_bytes()


def test_names_in_place_of_keys():
    usual = words(drawn(two_agents().plot()))
    assert {"PSRL", "Dyna-Q+", "RiverSwim, reward noise = 0.5"} < usual
    assert not any("_" in each for each in usual)
    names = {"psrl": "$x$", "my_world": "Mine", "env.reward_noise=0.5": "", "return": "Value"}
    own = words(drawn(two_agents(names=names).plot(x_label="Time")))
    assert {r"\$x\$", "Mine", "RiverSwim", "Value", "Time"} < own


def test_a_built_ins_name_is_for_that_built_in_alone():
    names = Names({})
    assert names.value("env", "cycle") == "Mail (cycle)"
    assert names.value("change.order", "cycle") == names.value("case", "cycle") == "cycle"
    assert names.option("agent.inner", "psrl") == "inner = PSRL"


def test_names_with_dots_on_the_command_line():
    dotted = "names.agent.kappa=κ", "figure.only.schedule.after=3"
    settings = api.plan(*TINY, "agent=dyna_q_plus", *dotted).settings
    assert settings.names == {"agent.kappa": "κ"} and list(settings.figure.only) == [
        "schedule.after"
    ]


def test_a_style_holds_in_every_figure():
    look = {"colours": {"psrl": "teal"}, "lines": {"psrl": "dotted"}}
    found = two_agents().styled(figure=look)

    def strokes(**keys):
        lines = drawn(found.plot(**keys)).axes[0].lines
        return {(to_hex(each.get_color()), each._unscaled_dash_pattern[1]) for each in lines}

    psrl, other = ("#008080", (1, 1.2)), ("#cc79a7", (3, 1.2))
    assert strokes(y="online_regret") == strokes(y="area") == {psrl, other}
    assert strokes(y="online_regret", only={"agent": "dyna_q_plus"}) == {other}


def test_an_agents_variants_share_its_colour(capsys):
    cells = [cell("psrl", RISING, **{"agent.decay": decay}) for decay in (1, 0.9)]
    found = results(*cells, cell("x", RISING)).styled(figure={"colours": {"psrl": "#0072b2"}})
    one, other, third = styled_roles(found.manifest)[1].values()
    assert one.colour == other.colour != third.colour and one.dash != other.dash
    found.plot()
    assert not capsys.readouterr().err
    found.plot(lines={"psrl": "dotted"})
    assert "psrl decay=1 and psrl decay=0.9 are drawn alike" in capsys.readouterr().err


@pytest.mark.parametrize("is_log", [False, True])
def test_one_limit_leaves_the_other_to_the_data(is_log):
    plot = two_agents().plot(y="online_regret", y_log=is_log, y_limits=[2, None], x_limits=[1, 3])
    axes = drawn(plot).axes[0]
    low, high = 10 ** np.array(axes.get_ylim()) if is_log else axes.get_ylim()
    assert axes.get_xlim() == (1, 3) and low == pytest.approx(2) and 4 < high < 4.5
    assert "curves are cut off at the limits of the y axis" in plot.notes


def test_a_log_axis_keeps_whole_bands_and_says_what_it_lacks():
    found = results(cell("a", [[5, -1, 4.0], [5.1, -1, 4.1]]))
    plot = found.plot(y_log=True)
    assert "points at or below 0 are left out of the log axis" in plot.notes
    assert "the y axis is logarithmic" in plot.notes
    assert plot.data["line"].nunique() == 2
    bars = results(cell("a", RISING)).plot(y="final_performance", y_log=True)
    assert "bars that reach 0 are cut off at the foot of the axis" in bars.notes
    assert plot.data["low"].min() == found.plot().data["low"].iloc[-1] < 4


def test_a_caption_takes_the_notes_and_states_the_smoothing():
    said = "each point is a mean over 2 episodes"
    assert any(said in each for each in words(drawn(two_agents().plot(window=2))))
    found = two_agents(plot=True).styled(figure={"window": 2, "caption": "Mine", "width": 3})
    assert not any(said in each for each in words(drawn(found.plot())))
    resweep.save(found, "out")
    text = Path("out/curves.tex").read_text()
    assert text.startswith(r"\begin{figure}[") and "Mine. " in text and said.capitalize() in text


def test_another_quantity_does_not_inherit_an_axis():
    figure = two_agents().styled(figure={"y_label": "Return", "y_log": True, "width": 3})
    other = figure.manifest.settings.figure.changed({"y": "online_regret"})
    assert (other.y_label, other.y_log, other.width) == (None, False, 3)


def _in_pages(plot):
    with PdfPages("a.pdf") as pages:
        pages.savefig(plot.draw())


@pytest.mark.parametrize(
    "route",
    [
        lambda found: found.plot().save("a.pdf", verbose=False),
        lambda found: (found.plot() + p9.theme_minimal()).save("a.pdf", verbose=False),
        lambda found: found.plot_ranking().draw().savefig("a.pdf"),
        lambda found: found.plot_breakdown().savefig("a.pdf"),
        lambda found: (found.plot() | found.plot(y="area")).save("a.pdf"),
        lambda found: _in_pages(found.plot()),
    ],
)
def test_no_type_3_font_by_any_route(route):
    with matplotlib.rc_context({"pdf.fonttype": 3}):
        route(two_agents())
    pdf = Path("a.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_many_agents_leave_the_best_in_colour():
    found = results(*(with_losses(f"a{n}", [60 - n, 62 - n]) for n in range(20)))
    series = list(found.plot().data["series"].cat.categories)
    assert series == [*(f"a{n}" for n in range(19, 11, -1)), "the other agents"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("figure.colours.dyna_q=bleu", "bleu is no colour"),
        ("figure.colours.dyna_q=null", "in quotes"),
        ("figure.lines.dyna_q=wavy", "figure.lines"),
        ("figure.y_limits=[2,1]", r"give \[lowest, highest\]"),
        ("figure={y_log:true,y_limits:[0,1]}", "must be above 0"),
        ("figure.only.agent=psrl", "no cell has agent=psrl"),
        ("figures.more.widht=3", "figures.more.widht. Did you mean width?"),
        ("figures.more.y=regrett", "Did you mean regret?"),
        ("figures.ranking.y=regret", "cannot be called ranking"),
        ("table.measures=[regrett]", "Did you mean regret?"),
        ("figure.x=seed", "figure.x does nothing with y=auto"),
        ("figure={y:area,window:2}", "figure.window does nothing with y=area"),
        ("figure={aligned:true,window:2}", "figure.window does nothing with aligned=true"),
        ("figure={y:area,since:2}", "figure.since does nothing with y=area"),
        ("figure={aligned:true,since:2}", "figure.since does nothing with aligned=true"),
        ("figures.more={y:area,aligned:true}", "figures.more.aligned does nothing"),
    ],
)
def test_slips_are_refused_before_any_work(override, message):
    with pytest.raises(UserError, match=message):
        api.plan(*TINY, override)


def test_a_key_may_serve_a_further_figure_or_give_way_to_another_y():
    assert api.plan(*TINY, "figure.x=seed", "figures.more.y=area").settings.figure.x == "seed"
    study = "experiment=sutton_example_8_4", "env.scale=1"  # it draws a measure against figure.x
    assert api.plan(*study, "figure.y=return").settings.figure.y == "return"
    smoothed = two_agents().styled(figure={"window": 2})
    assert smoothed.plot(y="area").notes == ["bars: 95% intervals"]
    with pytest.raises(UserError, match=r"figure\.window does nothing with y=area"):
        smoothed.plot(y="area", window=3)


def test_a_measure_that_is_taken_on_request():
    found = results(cell("a", [[0, 1]], optimal=1))
    assert "backups_to_solve" not in found.summary
    assert "a & 1.00 " in resweep.table(found, measures=["backups"])


@pytest.mark.parametrize(("y", "panels"), [("return", 2), ("area", 1)])
def test_a_figure_with_no_room_is_refused(y, panels):
    with pytest.raises(UserError, match=f"no room for {panels} panel"):
        two_agents().plot(y=y, width=1.5, height=1, font_size=12)


def rivals(**given):
    noise = np.array([0, 9, 3, 7, 1, 5, 8, 2])
    close = noise + np.resize([-2, 3], 8)
    losses = {"best": 10 + noise, "tied": 10 + close, "paired": 11 + noise + noise % 2 / 9}
    return results(*(with_losses(name, own) for name, own in losses.items()), **given)


@pytest.mark.parametrize("measure", ["scaled_regret", "final_performance"])
def test_bold_marks_the_best_and_its_ties(measure):
    """`paired` lies well inside the best one's interval, but is behind it in every run."""
    text = resweep.table(rivals(), measures=[measure])
    assert re.findall(r"(?m)^(\w+) & \\textbf", text) == ["best", "tied"]


def test_every_table_has_bold():
    found = rivals()
    for kind in "summary", "ranking", "breakdown":
        heads = (
            line
            for line in resweep.table(found, kind, "markdown").splitlines()
            if "**0.14" in line or "**14." in line
        )
        assert [re.search("best|tied|paired", line)[0] for line in heads] == ["best", "tied"]


def test_a_tables_numbers():
    text = resweep.table(results(with_losses("a", [10, 20, 30])), measures=["regret"])
    assert r"a & 20.0 $\pm$ 24.8 \\" in text and "textbf" not in text
    once = results(with_losses("a", [10]), with_losses("b", [10]), with_losses("c", [11]))
    text = resweep.table(once, style="markdown", measures=["regret"], decimals=2)
    assert text.count("**10.00**") == 2 and "| 11.00 " in text


@pytest.fixture
def pdflatex():
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("needs pdflatex on the PATH")

    def compile_(file):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", file]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout[-2000:]

    return compile_


def test_users_text_compiles(pdflatex):
    cells = [
        cell(agent, np.array(RISING) - 20 * n, case=f"{HOSTILE}{case}")
        for case in range(5)
        for n, agent in enumerate((HOSTILE, "*b"))
    ]
    found = results(*cells, stats={"by": ["case"]}, plot=True, names={"regret": HOSTILE})
    resweep.save(
        found.styled(figure={"caption": HOSTILE, "width": 3, "only": {"case": HOSTILE + "0"}}),
        "out",
    )
    tables = [
        resweep.table(found, kind, caption=HOSTILE) for kind in ("summary", "ranking", "breakdown")
    ]
    tables.append(resweep.table(found, measures=["regret", "area"], caption=HOSTILE))
    assert tables[-1].count(r"\toprule") > 1 and "$-$" in tables[-1]
    start = (EXAMPLES / "paper.tex").read_text().partition(r"\graphicspath")[0]
    body = [start, r"\graphicspath{{out/}}\begin{document}\input{out/curves}", *tables]
    Path("a.tex").write_text("\n".join([*body, r"x\end{document}"]), encoding="utf-8")
    pdflatex("a.tex")


def test_the_example_makes_a_paper(cli, pdflatex):
    cli(EXAMPLES / "paper.yaml", "runs=3", "workers=1")
    pdflatex(EXAMPLES / "paper.tex")
    assert Path("outputs/paper/curves.tex").read_text().startswith(r"\begin{figure*}")
    shutil.rmtree("outputs/cache")
    cli("report", "outputs/paper", "figures.greedy.width=3", "names.psrl=Ours")
    assert b"/MediaBox [ 0 0 216 " in Path("outputs/paper/greedy.pdf").read_bytes()
    assert "\nOurs & " in Path("outputs/paper/table.tex").read_text()
    assert "does not take runs" in cli("report", "outputs/paper", "runs=9", status=2).stderr


@pytest.mark.parametrize(("width", "size"), [(3.25, 7), (7, 10)])
def test_a_breakdown_takes_the_width_and_the_font_size(width, size, capsys):
    cells = [
        cell(agent, np.array(RISING) / (1 + n), case=f"case number {n}")
        for n in range(12)
        for agent in ("psrl", "an_agent_with_a_rather_long_name")
    ]
    found = results(*cells, stats={"by": ["case"]})
    figure = found.styled(figure={"width": width, "font_size": size}).plot_breakdown()
    figure.draw_without_rendering()
    assert figure.get_figwidth() == pytest.approx(width)
    assert {each.get_size() for each in texts(figure)} == {size}
    assert [each.get_text() for each in texts(figure)].count("case number 11") == 2
    for text in texts(figure):
        box = text.get_window_extent()
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
    assert (
        found.styled(figure={"width": 1.5, "font_size": size}).plot_breakdown().get_figwidth() > 2
    )
    assert "wider than figure.width" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("names.dyna_qq=x", "called dyna_qq. Did you mean dyna_q"),
        ("names.onlineregret=x", "Did you mean online_regret"),
        ("figure.colours.dynaq=teal", "figure.colours.dynaq: there is no agent"),
        ("figures.a.lines.dynaq=solid", "figures.a.lines.dynaq: there is no agent"),
    ],
)
def test_a_name_or_a_style_for_nothing_is_refused(override, message):
    fine = 'names={"world 1": a, psrl: b, agent.alpha: c, "agent.alpha=0.5": d, regret: e}'
    assert len(api.plan(*TINY, "agent=dyna_q", "agent.alpha=0.5,1", fine).settings.names) == 5
    with pytest.raises(UserError, match=message):
        api.plan(*TINY, override)


def test_a_name_for_nothing_is_refused_in_finished_results():
    with pytest.raises(UserError, match="Did you mean my_world"):
        two_agents().plot(names={"myworld": "Mine"})


def test_one_figures_keys_do_not_reach_another():
    more = {"logged": {"y_log": True}, "whole": {"y_limits": [0, 9]}}
    found = results(cell("a", RISING), plot=True, figures=more)
    assert found.plot(y_log=True).notes
    resweep.save(found, "out")
    assert Path("out/logged.pdf").exists()
    with pytest.raises(UserError, match="pictures no worlds"):
        found.plot(worlds="above")


def test_a_measure_does_not_inherit_the_axis_of_time():
    found = two_agents().styled(figure={"x_label": "Time", "x_limits": [1, 3]})
    assert "Time" in words(drawn(found.plot(y="regret")))
    assert "Time" not in words(drawn(found.plot(y="area")))


def test_a_measure_against_an_agents_option_has_a_panel_for_each_setting():
    cells = [
        cell("psrl", np.array(RISING) * decay * scale, env=env, **{"agent.decay": decay})
        for env, scale in (("near", 1), ("far", 0.5))
        for decay in (0.5, 1)
    ]
    plot = results(*cells).plot(y="final_performance", x="agent.decay", y_limits=[3, None])
    figure = drawn(plot)
    assert {"near", "far", "PSRL"} < words(figure)
    assert [list(axes.lines[0].get_ydata()) for axes in figure.axes] == [[4.5, 9], [2.25, 4.5]]
    assert "points past the limits of the axes are cut off" in plot.notes


@pytest.mark.parametrize("worlds", ["above", "only"])
def test_the_worlds_pictured_are_those_drawn(worlds, monkeypatch):
    """With no change there is one world, and so no before and after."""
    saved = []
    monkeypatch.setattr(figures, "save_figure", lambda figure, _: saved.append(figure))
    found = resweep.run(*TINY, "env=dyna_maze,blocking_maze", "change=none", "agent=dyna_q")
    only = {"env": "blocking_maze"}
    figures.save_results(found.styled(figure={"worlds": worlds, "only": only}), Path("a"))
    assert [axes.get_title() for axes in saved[0].axes if axes.images] == ["Blocking maze"]


@pytest.mark.parametrize("kind", ["ranking", "breakdown"])
def test_the_summarys_caption_is_not_another_tables(kind):
    found = rivals(table={"measures": ["regret"], "caption": "Totals"})
    assert "Totals" in resweep.table(found) and "Totals" not in resweep.table(found, kind)
    assert "Totals" not in resweep.table(found, measures=["area"])
    assert r"\caption{Order. " in resweep.table(found, kind, caption="Order")
    with pytest.raises(UserError, match=f"table.only does nothing for the {kind}"):
        resweep.table(found, kind, only={"agent": "best"})


@pytest.mark.parametrize("kind", ["summary", "ranking", "breakdown"])
def test_every_table_takes_decimals_and_intervals(kind):
    text = resweep.table(rivals(), kind, "markdown", decimals=5, intervals=False)
    assert re.search(r"\*\*(14\.37500|0\.14375)\*\*", text) and "[" not in text
    assert "rackets" not in text


def test_the_whole_summary_takes_only():
    text = resweep.table(rivals(), only={"agent": ["tied", "paired"]})
    assert re.findall(r"(best|tied|paired) &", text) == ["tied", "paired"]


def test_the_labels_of_a_graph_stand_apart():
    """It is pymdptoolbox's forest."""
    waits, cuts = [[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3
    np.savez("forest.npz", P=[waits, cuts], R=[[0, 0], [0, 1], [4, 2]])
    plan = api.plan("env=table", "env.file=forest.npz", "env.discount=0.9", "change=none")
    figure = Figure((2, 1.6))
    draw_scenes(figure, [("", *Manifest.of(plan, {}).scenes.values())])
    figure.draw_without_rendering()
    boxes = [(each.get_bbox_patch() or each).get_window_extent() for each in texts(figure)]
    assert {"+1", "+2", "+4", "action 1"} < words(figure)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_under_a_flat_curve_the_strip_stays_low():
    lines = (
        "env=riverswim",
        "agent=dyna_q",
        "change=drift",
        "change.to={name:swap_actions,actions:[0,1]}",
        "runs=1",
    )
    found = resweep.run(*lines, "schedule.before=2", "schedule.after=4")
    low, high = drawn(found.plot(y="steps")).axes[0].get_ylim()
    assert 0 < (found.plot(y="steps").data["mean"].max() - low) / (high - low) < 0.2


def test_a_letter_that_the_font_lacks_gets_a_note(capsys):
    two_agents().plot(names={"psrl": "Łódź κ = 1"})
    assert not capsys.readouterr().err
    two_agents().plot(names={"psrl": "漢"})
    assert "font has no 漢" in capsys.readouterr().err
