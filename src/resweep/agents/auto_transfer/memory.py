"""All that the agent keeps. Small records keep the tuple short, and so the compile time."""

from typing import Literal, NamedTuple, get_args

from resweep.agents.auto_transfer.noise import Noise
from resweep.agents.parts.events import Events
from resweep.agents.parts.model import Model
from resweep.agents.parts.queue import Queue
from resweep.agents.parts.values import Values
from resweep.engine.records import Floats, Ints, Records, record

Part = Literal[
    "detection",
    "suspicion",
    "generalisation",
    "swaps",
    "endings",
    "exploration",
    "patrol",
    "blocked_first",
    "focus",
    "patience",
    "deadline",
    "thrift",
    "daring",
]
USES = record(**dict.fromkeys(get_args(Part), "?"))
SETTINGS = record(
    gamma="f8",
    tolerance="f8",
    planning_steps="i8",
    alarm_evidence="f8",
    least_doubt="f8",
    patrol_period="f8",
    spare_steps="i8",
    daring_at_first="i8",
    daring_share="f8",
    daring_after_alarm="i8",
)
NOW = record(
    time="i8",
    began="i8",  # the time of the episode's first step
    age="i8",  # steps taken in the episode
    horizon="i8",  # 0 until an episode has been cut off
    alarm="i8",  # the time of the latest alarm
    alarm_episode="i8",  # the time at which that alarm's episode began
    idle="f8",  # the reward that most pairs pay
    idle_lead="i8",  # its lead in the vote for that reward
    idle_due="i8",  # under noise, the time at which that reward is next checked
    scale="f8",  # the largest size of a reward so far
    search="i8",  # a new number makes every earlier search and route void
    target="i8",  # the pair that the latest search found
    rest_until="i8",  # after a search that found nothing, the time of the next
    episodes="i8",
    reserve="i8",  # daring episodes for when time is tight after an alarm
    daring="?",  # this episode may explore at the cost of its own reward
    patient="?",  # there is enough to try after the last reward
)
PAIR = record(
    tried="i8",  # the time of its latest try
    cleared="i8",  # when its last test ended
    evidence="f8",  # the running test's log likelihood ratio for a change
    tested="i4",  # tries in that test
    novelty="i4",  # one more than the kind of new outcome that the test met, or 0
    odd="?",  # its latest reward was not the one expected
    repriced="?",  # its mean reward has changed before
)
STATE = record(
    value="f8",  # the value that its predecessors were last backed up with
    steps="f8",  # how many the greedy policy needs to collect that value
    reached="i8",  # the number of the last search to get here
    distance="f8",  # the cost of that search's route to here
    depth="i8",  # the steps in that route
    via="i8",  # the last pair of that route
    on_route="i8",  # the number of the last search whose chosen route passes here
    action="i8",  # what that route does here
)
ACTION = record(
    checked="f8",  # tests of this action that have ended since the alarm
    changed="f8",  # how many of them found a change
    rivalry="f8",  # the largest of its `likeness`
    witness="i8",  # the last state that added to its `likeness`
)
REVISION = record(known="?", old="f8", new="f8")


class Memory(NamedTuple):
    values: Values
    model: Model
    queue: Queue
    events: Events
    noise: Noise
    uses: Records
    settings: Records
    now: Records
    pairs: Records
    states: Records
    actions: Records
    revisions: Records
    """By action, and whether a reward was above `idle`: what that reward has become."""
    likeness: Floats
    """By two actions: the evidence that the first now does what the second did."""
    stack: Ints
    frontier: Queue
    """The states that the search has yet to look at."""
