"""Instances, schedules, criteria and generators."""

from umdr.problem.case import C, Case, Cases
from umdr.problem.constraints.features import DOWNTIME, PRECEDENCE, SETUPS, UNCERTAINTY, described
from umdr.problem.constraints.labels import Labels
from umdr.problem.constraints.setup_times import MAX_SETUPS
from umdr.problem.criteria import (
    BEFORE,
    CRITERIA,
    MISSED,
    PAST,
    POSITION,
    ROUNDING,
    Criterion,
    Objective,
    Term,
    applicable,
    divisor_of,
    excess,
    mix_as_text,
    mix_of,
    shaped,
    spread,
    without_due_dates,
)
from umdr.problem.instance import MAX_JOBS, MAX_MACHINES, Instance, as_instances, check_size, features_in
from umdr.problem.schedule import Schedule
from umdr.problem.source import Source
