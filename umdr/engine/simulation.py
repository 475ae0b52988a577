"""`Simulation`: the engine's state, and all that others can do with it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from umdr.engine import forecasting, forking, stepping
from umdr.engine.forking import Which
from umdr.engine.horizon import Horizon
from umdr.engine.packing import pack, pack_columns
from umdr.engine.rules import lockstep
from umdr.engine.rules.programs import RuleProgram
from umdr.engine.scoring import MUT, aim, score_all
from umdr.engine.state import Arrivals, Shops
from umdr.jit import Records, clone, taken
from umdr.problem import CRITERIA, UNCERTAINTY, Instance, Schedule, without_due_dates
from umdr.support import Floats, Ints


class Choices(NamedTuple):
    """For each run, a job by its row in the queue, or -1 to wait, and a machine."""

    rows: Ints
    machines: Ints


class Placements(NamedTuple):
    """Each job's machine, or -1 until it has one; its times; and a number that rises with each job that starts."""

    machine: Ints
    start: Floats
    end: Floats
    order: Ints


class Simulation:
    """Any number of runs, each of one instance. Arrays that it takes or gives have a value for each run.

    `shops` is the state itself, which only the engine and the solver read.
    """

    def __init__(self, shops: Shops) -> None:
        self.shops = shops

    @staticmethod
    def of(
        instances: Sequence[Instance], mix: Mapping[str, float], timing: str = "real", seed: int = 0
    ) -> "Simulation":
        """A run at its start for each instance, scored by `mix`. Run k's random events have `seed` + k."""
        return Simulation(pack(instances, mix, timing, seed))

    @staticmethod
    def of_columns(jobs: Ints, machines: Ints, columns: Mapping[str, Floats], mix: Mapping[str, float]) -> "Simulation":
        """The same for plain instances of these sizes, from their fields, each joined into one flat array."""
        return Simulation(pack_columns(jobs, machines, columns, mix, {}))

    # Reading

    def __len__(self) -> int:
        return len(self.shops.shop)

    @property
    def jobs(self) -> Ints:
        """How many jobs each has."""
        return self.shops.shop["jobs"]

    @property
    def machines(self) -> Ints:
        """How many machines each has."""
        return self.shops.shop["machines"]

    @property
    def left(self) -> Ints:
        """How many jobs have no machine yet. A finished run has 0."""
        return self.shops.shop["left"]

    @property
    def shown(self) -> Ints:
        """How many jobs the policy sees."""
        return self.shops.shop["sight"]["shown"]

    @property
    def clock(self) -> Floats:
        """The time."""
        return self.shops.shop["clock"]

    @property
    def features(self) -> int:
        """The bits of the constraints that any run has."""
        return int(np.bitwise_or.reduce(self.shops.shop["features"]))

    @property
    def looks_ahead(self) -> bool:
        """Whether the runs have been given a horizon."""
        return bool(self.shops.shop["sight"]["looks_ahead"][0])

    def arrivals(self, include_future: bool = False) -> Records[Arrivals]:
        """What the jobs released so far, or all, were like. Only `count` is of use outside the engine."""
        shop = self.shops.shop
        return taken(self.shops.job, shop["at"]["job"] + shop["jobs" if include_future else "released"] - 1)["so_far"]  # type: ignore[return-value]

    def scores(self) -> Floats:
        """The normalised score of the jobs that have started, or `inf` for a run that gave up."""
        out = np.empty(len(self))
        score_all(self.shops, out)
        return out

    def totals(self) -> Floats:
        """Runs × `CRITERIA`, in the instances' own units. Those outside the objective's mix may be 0."""
        self.scores()
        return self.shops.shop["score"]["totals"]

    @property
    def scales(self) -> Floats:
        """Runs × `CRITERIA`: each one's weight over its divisor. A score is the sum of these × the totals."""
        return self.shops.shop["score"]["scale"]

    def placements(self, k: int) -> Placements:
        """Those of run `k`, in the instance's order."""
        shop = self.shops.shop[k]
        at, count = shop["at"], shop["jobs"]
        places = np.empty(count, int)
        places[self.shops.job["index"][at["job"] :][:count]] = np.arange(at["slot"], at["slot"] + count)
        slots = taken(self.shops.slot, places)
        return Placements(*(slots[name] for name in Placements._fields))

    def schedule(self, k: int, instance: Instance) -> Schedule:
        """That of the finished run `k`."""
        shop, (machine, start, end, order) = self.shops.shop[k], self.placements(k)
        seed = int(shop["events"]["seed"]) if shop["features"] & UNCERTAINTY else None
        return Schedule(instance, machine, start, end, seed, None if instance.setup is None else order.copy())

    # Forking

    def fork(self, which: Which | None = None) -> "Simulation":
        """Independent copies of some runs, or of all."""
        return Simulation(forking.copy(self.shops) if which is None else forking.take(self.shops, which))

    @staticmethod
    def join(*selections: tuple["Simulation", Which]) -> "Simulation":
        """Like `fork`, from several simulations. The result holds on to none of their memory."""
        return Simulation(forking.join([(own.shops, which) for own, which in selections]))

    def overwrite(self, which: Ints, source: "Simulation", rows: Ints) -> None:
        """Give some runs the state of the source's `rows`, which are of the same instances."""
        forking.overwrite(self.shops, which, source.shops, rows)

    def beliefs(self, which: Which) -> "Simulation":
        """Forks of runs that are at a decision, in which every estimate comes true and nothing breaks."""
        forks = self.fork(which)
        score = forks.shops.shop["score"]
        score["cutoff"] = score["totals"][:, MUT] = 0
        if forks.features & UNCERTAINTY:
            forecasting.forget_the_truth(forks.shops)
        return forks

    def outlooks(self, which: Which) -> "Simulation":
        """Beliefs that know no future: only the waiting jobs count, normalised by the jobs released so far."""
        forks = self.beliefs(which)
        score, released = forks.shops.shop["score"], forks.arrivals()
        mix = {name: weight for name, weight in zip(CRITERIA, score["weights"][0].tolist(), strict=True) if weight}
        means = (lambda _: released["mean_weight"]), released["count"], released["time"] / forks.machines
        score["totals"] = 0
        aim(score, mix, *means)
        if (is_undated := released["latest_due"] == -np.inf).any():
            aim(undated := score.copy(), without_due_dates(mix), *means)
            score[is_undated] = undated[is_undated]
        forks.seal()
        forks.advance()
        return forks

    # Conditions

    def look_ahead(self, horizon: Horizon, at_once: bool = False) -> None:
        """Show this far past the clock, from the next decision on or `at_once`."""
        stepping.set_horizon(self.shops, horizon.jobs, horizon.share, at_once)

    def show_at_most(self, jobs: int) -> None:
        """Show only the oldest jobs."""
        sight = self.shops.shop["sight"]
        sight["window"], sight["shown"] = jobs, np.minimum(sight["shown"], jobs)

    def set_waking(self, wakes: bool) -> None:
        """Say whether waiting ends at a release under thesis timing. It always does with look-ahead."""
        shop = self.shops.shop
        shop["sleeps"] = False if wakes else shop["shifts_left"] & ~shop["sight"]["looks_ahead"]

    def give_up_at(self, cutoffs: Floats | float) -> None:
        """End a run once it is sure to reach its cutoff. With 0, it never gives up."""
        self.shops.shop["score"]["cutoff"] = cutoffs

    def seal(self) -> None:
        """Let no further job arrive or become unblocked."""
        forecasting.seal(self.shops)

    def recall(self, which: Ints, passes: "Simulation", rows: Ints) -> None:
        """Show the finished runs at the `rows` of `passes` to the terminals of iterative rules in some runs."""
        forecasting.recall(self.shops, which, passes.shops, rows)

    def scramble(self, rng: np.random.Generator) -> None:
        """Shuffle the visible jobs' weights and dates, and the machines' waits, each on its own and among all runs."""
        shops, clock = self.shops, np.repeat(self.clock, self.shown)
        queues = [own["at"]["job"] + shops.queue[own["head"] :][: own["sight"]["shown"]] for own in shops.shop]
        rows = np.concatenate(queues)
        for field, origin in ("weight", 0), ("due", clock), ("release", clock):
            shops.job[field][rows] = origin + rng.permutation(shops.job[field][rows] - origin)
        clock = np.repeat(self.clock, self.machines)
        shops.free[: len(clock)] = clock + rng.permutation(shops.free[: len(clock)] - clock)

    # Moving on

    def advance(self) -> None:
        """Bring every run to its next decision, unless it is at one."""
        keep = np.full(len(self), stepping.KEEP)
        self.apply(Choices(keep, keep))

    def apply(self, choices: Choices, advances: bool = True) -> None:
        """Carry out a legal choice in each unfinished run. If it `advances`, go on to its next decision."""
        rows, machines = map(np.ascontiguousarray, choices)
        stepping.proceed_all(self.shops, rows, machines, advances)

    def proceed(self, k: int, row: int = stepping.KEEP, machine: int = 0) -> bool:
        """Like `apply`, or without a choice like `advance`, for run `k`. Returns whether it goes on."""
        return stepping.proceed(self.shops, k, row, machine, True)

    def run(self, rule: RuleProgram, reserves: bool = False, until: Ints | None = None) -> None:
        """Let a rule finish each run, or bring it to its first decision with `until` jobs released, if that is not 0.

        If it `reserves`, a winner that is not yet released gets its machine at once. Otherwise nothing starts.
        """
        self.set_waking(rule.wakes)
        lockstep.run(self.shops, rule.code_for(self.features), reserves, until)

    def choices_of(self, rule: RuleProgram, reserves: bool = False) -> Choices:
        """What a rule chooses at the runs' present decisions."""
        return Choices(*lockstep.choices(self.shops, rule.code_for(self.features), reserves))

    def steps_of(self, plans: "Simulation") -> Choices:
        """What finished forks of these runs chose at their present decisions."""
        choices = Choices(np.zeros(len(self), int), np.zeros(len(self), int))
        stepping.find_steps(self.shops, plans.shops, *choices)
        return choices

    def has_kept_to(self, plan: "Simulation") -> bool:
        """Whether a single run has so far gone as its finished fork did."""
        own, planned = self.shops.slot, plan.shops.slot
        started = own["machine"] >= 0
        is_same = all((own[name] == planned[name])[started].all() for name in ("machine", "order", "end"))
        return is_same and planned["considered_at"][~started].min() >= self.clock[0]

    def candidates(self, horizon: Horizon, cutoffs: Floats) -> Ints:
        """Rows of a run, a row in its queue and a machine, for each job in the horizon on each of its machines.

        A run that cannot get under its cutoff has none.
        """
        narrowed = Simulation(self.shops._replace(shop=clone(self.shops.shop)))
        narrowed.look_ahead(horizon, at_once=True)
        out = np.empty((int(narrowed.shown @ self.machines), 3), int)
        return out[: forecasting.list_candidates(self.shops, narrowed.shown.copy(), cutoffs, out)]
