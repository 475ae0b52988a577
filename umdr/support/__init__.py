"""What all layers use: checks of arguments, threads, budgets and safe writing."""

from umdr.support.arguments import (
    MAX_VALUE,
    Flags,
    Floats,
    Ints,
    check_options,
    float_array,
    frozen,
    number,
    one_of,
    positive,
    unknown,
    whole_number,
)
from umdr.support.atomic import PathLike, check_writable, replacing
from umdr.support.budget import Budget
from umdr.support.clock import paused, work_clock
from umdr.support.extras import require
from umdr.support.registry import LOADERS
from umdr.support.threads import OutOfTime, checkpoint, deadline, parallel_map, worker_count
