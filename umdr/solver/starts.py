"""List schedules: first plans that take no time at any size."""

from collections.abc import Iterator
from math import inf

import numpy as np

from umdr.jit import kernel
from umdr.solver.model import Model, setup_of, time_of
from umdr.solver.plans import Plan, Timetable, append, available, clear, make_plan, make_timetable, put_in_order
from umdr.support import Ints


def list_plans(model: Model) -> Iterator[Plan]:
    """Jobs by release, with ties by urgency, each to the machine that ends it soonest or nearly so."""
    job, pmin, timetable = model.job, model.job["pmin"], make_timetable(model)
    weight = job["flow"] + job["tardy"] + job["missed"]
    orders = [np.lexsort((pmin / (weight + 1e-100) if weight.any() else -pmin, job["release"]))]
    if model.goal["has_job_costs"]:
        orders.append(np.argsort(np.maximum(job["due"], job["release"]), kind="stable"))
    for order in orders:
        for work_price in 1.0, 0.1 * len(job) / len(model.machine):
            plan = make_plan(order)
            _assign(model, order, work_price, timetable, plan)
            yield plan


@kernel
def _assign(model: Model, order: Ints, work_price: float, timetable: Timetable, plan: Plan) -> None:
    put_in_order(model, order, timetable, plan)
    clear(model, timetable)
    for place in range(len(plan)):
        entry, lowest = plan[place], inf
        earliest = available(model, timetable, entry.job)
        for i in range(len(model.machine)):
            work = setup_of(model, timetable.machine[i].last, entry.job, i) + time_of(model, entry.job, i)
            value = max(earliest, timetable.machine[i].free) + (1 + work_price) * work
            if value < lowest:
                lowest, entry.machine = value, i
        append(model, timetable, entry, earliest)
