"""Refusing a cell that could not finish, before any of its work is done."""

import numpy as np

from resweep.engine.evaluator import PRECISION
from resweep.errors import UserError
from resweep.experiment.built_worlds import built_world
from resweep.experiment.cell import Cell
from resweep.worlds.world import World

MAX_CELL_ROWS = 12_500_000
"""A cell's rows are analysed together, in memory."""
MAX_WORK = 10**14
"""Steps and backups in all of a cell's runs."""
MAX_SOLVING = 10**13
"""Outcomes visited to solve a cell's worlds, or to evaluate its policies exactly."""
_STEPS_TO_SPREAD = 30


def check_workload(cell: Cell) -> None:
    _check_steps(cell)
    _check_timelines(cell)
    _check_exact_evaluation(cell)


def _check_steps(cell: Cell) -> None:
    in_episodes = cell.protocol.schedule.unit == "episodes"
    episode = cell.worlds.shortest_episode if in_episodes else 1
    training = sum(phase.length for phase in cell.phases) * episode * cell.agent.backups_per_step
    sampling = cell.n_checkpoints * cell.protocol.eval.sampled * _steps_evaluated(cell)
    if (work := cell.runs * (training + sampling)) > MAX_WORK:
        endless = f" No episode ends before {episode:,} steps, so env.horizon counts too."
        raise UserError(
            f"runs, the schedule and planning ask for at least {work:,} steps and backups, "
            f"days of work; the limit for a cell is {MAX_WORK:,}. Lower one of them."
            + endless
            * (episode > 1)
        )


def _check_timelines(cell: Cell) -> None:
    """Refuse those whose changes could not be held, or whose worlds would take days to solve."""
    jumps, solving, task = 0, 0, cell.worlds.task
    for place, course in enumerate(cell.worlds.courses):
        if course.branches:
            stays = cell.first_stays(place)
            jumps += cell.runs * int(stays["jumps"].sum())
            if course.wander_size is not None:
                solving += cell.runs * len(stays) * task.n_outcomes * min(task.horizon, 1000)
    if jumps > MAX_CELL_ROWS:
        raise UserError(
            f"the runs would meet about {jumps:,} changes in all; the limit for a cell is "
            f"{MAX_CELL_ROWS:,}. Raise change.every, or lower change.hazard, runs or the schedule."
        )
    if solving > MAX_SOLVING:
        raise UserError(
            "each step of a wander makes a world to solve, and these would take days. "
            "Raise change.every, or lower runs or the schedule."
        )


def _check_exact_evaluation(cell: Cell) -> None:
    """Each evaluation follows the chance of being in each state, through every step."""
    if not cell.is_evaluated or cell.protocol.eval.sampled:
        return
    evaluations, steps = cell.runs * cell.n_checkpoints, _steps_evaluated(cell)
    if evaluations * steps * cell.worlds.task.n_outcomes <= MAX_SOLVING:
        return
    outcomes = _outcomes_in_a_step(built_world(cell.worlds.recipes[0]).world)
    if steps > 1 and evaluations * steps * outcomes > MAX_SOLVING:
        raise UserError(
            f"exact evaluation could take days: each of {evaluations:,} checkpoints follows about "
            f"{outcomes:,} outcomes through {steps:,} steps, as no episode ends sooner. "
            "Lower env.horizon or runs, raise eval.every, or use eval=none."
        )


def _steps_evaluated(cell: Cell) -> int:
    """The least that evaluation follows of an episode. If the discount ends it, that is unknown."""
    steps = cell.worlds.shortest_episode
    return steps if cell.worlds.task.discount**steps > PRECISION else 1


def _outcomes_in_a_step(world: World) -> int:
    """How many outcomes can happen at one step, some way into an episode.

    The policy that always takes action 0 stands in for those that an agent will learn.
    """
    states = np.flatnonzero(world.evaluated_from)
    for _ in range(_STEPS_TO_SPREAD):
        reached = world.next[states, 0][world.prob[states, 0] > 0]
        states = np.flatnonzero(np.bincount(reached))
    return len(reached)
