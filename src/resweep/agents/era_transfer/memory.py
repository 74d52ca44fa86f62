"""What the agent remembers.

A table counts a pair's outcomes and sums their rewards. Each pair has one for each stored world,
one for this era, and one for its recent tries.
"""

from typing import NamedTuple

import numpy as np

from resweep.agents.base import Task
from resweep.agents.era_transfer.settings import Settings
from resweep.agents.parts.events import Events, new_events
from resweep.agents.parts.model import Model, new_model
from resweep.agents.parts.size import model_bytes
from resweep.agents.parts.values import Values, new_values
from resweep.engine.compiler import compiled
from resweep.engine.records import Floats, Ints, Records, record, signed

WORLDS = 6
ERA, RECENT, TABLES = WORLDS, WORLDS + 1, WORLDS + 2
SHARES = (0.002, 0.03, 0.25, 0.6, 0.98)
"""The shares of a stored world's pairs that an era may have redrawn."""
PAYS = 0
"""A kind of pair: those that paid well in the last era. Each action has two kinds more: its pairs
that did nothing, and the rest."""
IDLE = 0.7
"""A pair does nothing if it leads back to its own state with a greater chance than this."""
LOGGED = 1024
"""An era can be dated back by so many steps."""
DOUBLINGS = 40
MOST_GAMMA = 0.98
"""Without stages, a larger discount would let spent optimism linger in loops."""

TALLY = record(count="f8", total="f8")
PAID = record(last="f8", first="f8", second="f8", amounts="i8")
"""An outcome's rewards: how many different ones it has paid, up to 3, and which."""
TABLE = record(
    count="f8",
    total="f8",
    trust="f8",  # the chance that it held in its world: not every pair was tried there
    factor="f8",  # this era's Bayes factor for it, against a redrawn pair
    weighed="f8",  # that factor when the posterior was last worked out
    weight="f8",  # the chance that it holds now
)
PAIR = record(
    reward="f8",  # the one that plans expect
    distrusted="f8",  # what doubt has taken off it
    scatter="f8",  # the variance of its reward plus next value, over its outcomes
    bonus="f8",
    tries="i8",
    last="i8",  # when it was last tried
    kind="i8",  # set at its first try, and again when an era ends
    average="f8",  # its mean reward, with no prior,
    sampling="f8",  # and the variance that noise gives that
    variance="f8",  # the posterior variance of its mean reward
    thin="f8",  # 1 / the number of tries that the belief rests on
    disputed="f8",  # the share of its outcomes' variance that comes from tables that disagree
    blank="f8",  # the chance that it was redrawn and has not been tried since
    stays="f8",  # the chance that it leads back to its own state
    odds="f8",  # that it has changed within this era,
    since="f8",  # and when
    squares="f8",  # of the noise on its rewards,
    repeats="f8",  # from so many differences
    due="f8",  # its belief is revised at so many tries in this era,
    planned_odds="f8",  # or when its odds have moved from these,
    planned_return="f8",  # or those of a return from these
    moved="f8",  # how far its latest tries would move the posterior
)
STATE = record(
    met="?",
    waiting="?",  # in the queue
    shaken="i8",  # when one of its pairs last came to seem changed
    starts="f8",  # how many episodes began there
    unsent="f8",  # how far its values have moved since its predecessors were queued
)
STEP = record(
    pair="i8",
    edge="i8",
    reward="f8",
    surprise="f8",  # how much likelier a change would have made it
    doubling="i8",  # the rest is what it added to the measures of chance
    novel="f8",
    square="f8",
)
WORLD = record(
    era="i8",  # the first that was spent in it
    used="i8",  # when it was last stored
    refuted="?",  # some pair is not as it was there
    rate="f8",  # the chance at each step that it returns,
    odds="f8",  # the odds that it has,
    since="f8",  # and when
    planned="f8",  # those odds when plans were last refreshed
)
DOUBLING = record(tries="f8", novel="f8", rate="f8")
KIND = record(redrawn="f8", total="f8")
"""How many of its pairs have been found redrawn, and what they pay in all."""
NOW = record(
    time="i8",
    age="i8",  # steps since the episode began
    era="i8",
    began="i8",  # when the era did
    changed_eras="f8",  # eras that differed from the one before,
    changed="f8",  # and the sum of their shares of changed pairs
    n_worlds="i8",
    last_world="i8",
    n_met="i8",  # states
    refreshed="i8",
    moved="f8",  # how far the posterior may have moved since then
    return_odds="f8",  # of all stored worlds together
    credit="f8",  # for backups
    head="i8",  # of the queue,
    waiting="i8",  # and its length
    noise="f8",  # the variance of rewards about their mean
    usual="f8",  # the median pair's reward
    best="f8",
    unit="f8",  # of reward: how far the best pair is above the average
    spike="f8",  # the share of pairs that pay the usual reward,
    slab="f8",  # the variance of the others' rewards,
    spread="f8",  # and that of all
    start="i8",  # the commonest
    start_value="f8",  # its value at the last refresh
    home="f8",  # the mean value of the starts,
    steady="f8",  # its recent average,
    peak="f8",  # and the highest such average that an era has ended with
    lost="f8",  # how far the one is below the other, in units and at most 1
    top="f8",  # the best state's value
    reach="f8",  # how much of the way up there a redrawn pair may lead
    errors="f8",  # how many standard errors the bonus has
    crowd="f8",  # how many pairs compete for a place in the policy
    life="f8",  # for how many steps what is learned now will serve
    scatter="f8",  # that of an average pair
    alike="f8",  # the share of pairs that pay the usual reward, or else the best
    treasure="f8",  # what a far greater reward, still hidden, adds to
    untried="f8",  # the bonus of an untried pair
    stake="f8",  # the most that a try is taken to gain
    young="i8",  # pairs that charting has still to try again
    charted="?",
)


class Tables(NamedTuple):
    model: Model
    """Names each outcome by an edge, and holds what is believed of it now."""
    of_pair: Records
    of_edge: Records
    paid: Records
    """By edge."""

    def refitted(self, old: Task, new: Task) -> Tables:
        tables = _tables_for(self.model.refitted(old, new), self.of_pair)
        tables.of_edge[: len(self.of_edge)] = self.of_edge
        tables.paid[: len(self.paid)] = self.paid
        return tables


class Memory(NamedTuple):
    settings: Settings
    now: Records
    tables: Tables
    pairs: Records
    states: Records
    met: Ints
    """The states, in the order of meeting them."""
    log: Records
    """A ring of the latest steps."""
    doublings: Records
    """How often pairs with 1, 2 to 3, 4 to 7, ... tries have shown a new outcome."""
    worlds: Records
    """The stored ones. The entry at RECENT stands for a change at many pairs."""
    kinds: Records
    posterior: Floats
    """By stored world and share."""
    blended: Floats
    """Room for the weights of one pair's tables."""
    values: Values
    """With no bonus, and a whole episode ahead."""
    acting: Floats
    """By pair and stage: its value with the bonus."""
    ahead: Floats
    """By state: its values at each stage without the bonus, and then with it."""
    rows: Floats
    """Room for two more such rows."""
    annuity: Floats
    """By stage: what 1 at every step is worth. Stage k has k + 1 steps left."""
    staged: int
    queue: Ints
    """A ring of the states that wait for a backup."""
    events: Events


def new_memory(task: Task, gamma: float, settings: Settings) -> Memory:
    n_states, n_pairs = task.n_states, task.n_states * task.n_actions
    staged = int(task.horizon <= settings.stages)
    gamma = gamma if staged else min(gamma, MOST_GAMMA)
    annuity = np.cumsum(gamma ** np.arange(task.horizon)) if staged else np.array([1 / (1 - gamma)])
    width, now = 2 * (len(annuity) + staged), np.zeros(1, NOW)
    now["unit"], now["spread"], now["slab"] = 1e-30, 1e-60, 1e-60  # until a reward gives the scale
    now["credit"] = 1000 * settings.budget
    return Memory(
        settings=settings,
        now=now,
        tables=_tables_for(new_model(task, gamma, "counts"), np.zeros((n_pairs, TABLES), TABLE)),
        pairs=np.zeros(n_pairs, PAIR),
        states=np.zeros(n_states, STATE),
        met=np.zeros(n_states, np.int64),
        log=np.zeros(LOGGED, STEP),
        doublings=np.zeros(DOUBLINGS, DOUBLING),
        worlds=np.zeros(TABLES, WORLD),
        kinds=np.zeros(1 + 2 * task.n_actions, KIND),
        posterior=np.zeros((WORLDS, len(SHARES))),
        blended=np.zeros((2, TABLES + WORLDS)),
        values=new_values(n_states, task.n_actions),
        acting=np.zeros((n_pairs, len(annuity))),
        ahead=np.zeros((n_states, width)),
        rows=np.zeros((2, width)),
        annuity=annuity,
        staged=staged,
        queue=np.zeros(n_states, np.int64),
        events=new_events(),
    )


def memory_bytes(task: Task, settings: Settings) -> int:
    n_pairs = task.n_states * task.n_actions
    stages = task.horizon if task.horizon <= settings.stages else 1
    of_pair = TABLES * TABLE.itemsize + PAIR.itemsize + 8 * stages
    of_edges = (n_pairs + task.n_outcomes) * (TABLES * TALLY.itemsize + PAID.itemsize)
    return model_bytes(task) + n_pairs * of_pair + of_edges + 16 * stages * task.n_states


def _tables_for(model: Model, of_pair: Records) -> Tables:
    n_edges = len(model.edges)
    return Tables(model, of_pair, np.zeros((n_edges, TABLES), TALLY), np.zeros(n_edges, PAID))


@compiled(checked=False)
def n_tried(memory: Memory) -> int:
    """How many pairs have been tried."""
    return signed(memory.tables.model.n_known[0])


@compiled(checked=False)
def tried_pair(memory: Memory, place: int) -> int:
    """The pair that was first tried at this place in the order, from 0."""
    return signed(memory.tables.model.edges[place + 1].pair)


@compiled(checked=False)
def worth(memory: Memory, state: int) -> float:
    """A state's value with no bonus, and a whole episode ahead."""
    return memory.ahead[state, len(memory.annuity) - 1 + memory.staged]


@compiled(checked=False)
def pays_well(memory: Memory, pair: int) -> bool:
    own, now = memory.pairs[pair], memory.now[0]
    return own.reward + own.distrusted > now.usual + now.unit / 4


@compiled
def unpaid_kind(action: int, is_idle: bool) -> int:
    """The kind of a pair that did not pay well."""
    return PAYS + 1 + 2 * action + is_idle
