"""The agent's options, and what it does at each step."""

import numpy as np
from pydantic import Field

from resweep.agents.auto_transfer import (
    detection,
    exploration,
    planning,
    repairs,
    rewards,
    suspicion,
)
from resweep.agents.auto_transfer import memory as layout
from resweep.agents.auto_transfer.detection import ALARM, CHANGED, OPEN, UNCHANGED
from resweep.agents.auto_transfer.memory import Memory, Part
from resweep.agents.auto_transfer.noise import new_noise
from resweep.agents.base import Agent, PlanningSteps, Task
from resweep.agents.parts.events import new_events, report
from resweep.agents.parts.model import believed_reward, new_model, tries
from resweep.agents.parts.queue import new_queue
from resweep.agents.parts.values import greedy, new_values
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng

PAIR_CHANGED, ACTIONS_SWAPPED, ENDING_MOVED = range(3)
MOST_SPARE_EDGES = 1_000_000


@compiled(checked=False)
def act(memory: Memory, state: int, rng: Rng) -> int:
    action = exploration.NO_ACTION
    if memory.uses[0].exploration:
        action = exploration.exploring_action(memory, state, rng)
    return greedy(memory.values, state, rng) if action == exploration.NO_ACTION else action


@compiled(checked=False)
def _keep_time(memory: Memory, step: Step) -> None:
    now = memory.now[0]
    now.time, now.scale = step.time, max(now.scale, abs(step.reward))
    if now.age == 0:
        now.began = step.time
    now.age += 1
    if step.truncated:
        now.horizon = now.age
    if step.terminated:
        now.patient = False
    if step.terminated or step.truncated:
        now.age = 0
    if step.next == step.state:  # the route may be blocked
        now.search += 1


@compiled
def _raise_alarm(memory: Memory, step: Step, kind: int) -> bool:
    """Returns whether every value must be worked out again."""
    report(memory.events, step, kind)
    memory.now[0].reserve = memory.settings[0].daring_after_alarm
    return memory.uses[0].suspicion and suspicion.suspect_all(memory)


@compiled(checked=False)
def _repair(memory: Memory, step: Step) -> bool:
    uses = memory.uses[0]
    moved = uses.endings and repairs.move_ending(memory, step)
    known = tries(memory.model, step.pair) > 0
    if moved or (uses.swaps and known and repairs.swap_actions(memory, step)):
        _raise_alarm(memory, step, ENDING_MOVED if moved else ACTIONS_SWAPPED)
        return True
    return False


@compiled
def _conclude(memory: Memory, step: Step, index: int, of_outcomes: int, of_reward: int) -> bool:
    """End the pair's test on these verdicts. Returns whether every value is stale."""
    verdict = max(of_outcomes, of_reward)
    changed, stale = verdict != UNCHANGED, False
    if verdict == ALARM:
        stale = _raise_alarm(memory, step, PAIR_CHANGED)
    if suspicion.is_suspect(memory, step.pair):
        memory.actions[step.action].checked += 1
        memory.actions[step.action].changed += changed
        if memory.uses[0].generalisation:
            reward = believed_reward(memory.model, index, memory.now[0].idle)
            stale |= suspicion.generalise(memory, step, changed, reward)
    detection.end_test(memory, step.pair, of_outcomes < CHANGED, True)
    rewards.revise(memory, index)
    memory.pairs[step.pair].cleared = step.time
    return stale


@compiled(checked=False)
def learn(memory: Memory, step: Step, rng: Rng) -> int:
    model, now, detects = memory.model, memory.now[0], memory.uses[0].detection
    _keep_time(memory, step)
    all_stale = detects and _repair(memory, step)
    first_try = tries(model, step.pair) == 0
    index = detection.observe(memory, step)
    verdict, of_reward = OPEN, rewards.observe(memory, step, index)
    if memory.pairs[step.pair].tested:
        verdict = detection.verdict(memory, step) if detects else UNCHANGED
    if verdict != OPEN or of_reward != OPEN:
        all_stale |= _conclude(memory, step, index, verdict, of_reward)
    changed = max(verdict, of_reward) >= CHANGED
    if first_try or changed:
        all_stale |= planning.vote_on_idle(memory, step.reward)
    if model.noisy and now.time >= now.idle_due:
        all_stale |= rewards.check_idle(memory)
    if changed or all_stale:
        now.rest_until = 0
        now.search += 1
        for head in range(1, 1 + (model.n_known[0] if all_stale else 1)):
            pair = int(model.edges[head].pair) if all_stale else step.pair
            rewards.revise_pair(memory, pair)
            planning.retract(memory, pair)
    return planning.sweep(memory, step.pair)


class AutoTransfer(Agent):
    """Notices change by itself, doubts what else may have changed, and goes to look."""

    gamma: float = Field(gt=0, lt=1, description="The agent's own discount.")
    tolerance: float = Field(ge=0, le=1, description="Smallest relative change that is passed on.")
    planning_steps: PlanningSteps
    alarm_evidence: float = Field(gt=0, description="Log likelihood ratio that raises an alarm.")
    least_doubt: float = Field(gt=0, le=1, description="Doubt that makes a pair worth a visit.")
    patrol_period: float = Field(
        gt=0, description="A pair is in doubt again after this times (known pairs) squared steps."
    )
    spare_steps: int = Field(ge=0, le=10**9, description="Margin kept before an episode's limit.")
    daring_at_first: int = Field(ge=0, le=10**12, description="Daring episodes that start a run.")
    daring_share: float = Field(ge=0, le=1, description="Share of later episodes that are daring.")
    daring_after_alarm: int = Field(
        ge=0, le=10**12, description="More after an alarm, used while the route leaves no margin."
    )
    without: list[Part] = Field(description="Parts to switch off.")

    event_names = (
        "alarm: this action's outcome has changed",
        "alarm: this action does what another did",
        "alarm: episodes end somewhere else",
    )

    undiscounted_gamma = 0.99

    act = staticmethod(act)
    learn = staticmethod(learn)

    def create(self, task: Task) -> Memory:
        n_states, n_actions = task.n_states, task.n_actions
        uses = tuple(part not in self.without for part in layout.USES.names or ())
        settings = tuple(getattr(self, name) for name in layout.SETTINGS.names or ())
        # After a swap, one history may come to hold the outcomes of several actions.
        room = task.n_outcomes + min((n_actions - 1) * task.n_outcomes, MOST_SPARE_EDGES)
        model = new_model(task._replace(n_outcomes=room), self.gamma, "counts")
        return Memory(
            values=new_values(n_states, n_actions),
            model=model,
            queue=new_queue(n_states * n_actions),
            events=new_events(),
            noise=new_noise(),
            uses=np.array([uses], layout.USES),
            settings=np.array([settings], layout.SETTINGS),
            now=np.zeros(1, layout.NOW),
            pairs=np.zeros(n_states * n_actions, layout.PAIR),
            states=np.zeros(n_states, layout.STATE),
            actions=np.zeros(n_actions, layout.ACTION),
            revisions=np.zeros((n_actions, 2), layout.REVISION),
            likeness=np.zeros((n_actions, n_actions)),
            stack=np.zeros(n_states, np.int64),
            frontier=new_queue(n_states),
        )
