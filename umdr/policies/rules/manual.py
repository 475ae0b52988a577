"""The manual rules. A new one is one line in `MANUAL_RULES`."""

from collections.abc import Mapping
from typing import NamedTuple

from umdr.policies.built_in import Description
from umdr.policies.rules.rule import Rule
from umdr.support import number, one_of, positive, unknown


class _Recipe(NamedTuple):
    title: str
    job: str
    machine: str = "ct"
    parameters: Mapping[str, float] = {}
    remember: str | None = None


# A rule's division gives 1 for a divisor near 0, which would rank a job that takes no time as ordinary.
_P = "max(pt, 1e-6)"
_SPREAD = "sqrt(mean((pt - pavg) * (pt - pavg)))"
_SUFFERAGE = "second(ct) - least(ct)"
_BALANCE = "least(ready) / max(most(ready), 1e-6)"
_SWITCHED = f"ifte({_BALANCE} - {{high}}, 1, ifte({{low}} - {_BALANCE}, 0, memory))"
_JIT = "we * pos(dd - t - ct) * pos(dd - t - ct) + w * pos(t + ct - dd) * pos(t + ct - dd)"
_ATCS = f"least(SL / ({{k1}} * pbar) + setup / ({{k2}} * sbar) - log(w / {_P}))"
_NEVER = "1e300"


def _by_name(*recipes: _Recipe) -> dict[str, _Recipe]:
    return {recipe.title.lower(): recipe for recipe in recipes}


MANUAL_RULES = _by_name(
    _Recipe("MCT", "r"),
    _Recipe("MET", "pmin"),
    _Recipe("ERD", "r"),
    _Recipe("LPT", "-most(pt)"),
    _Recipe("WSPT", f"-most(wc / {_P})"),
    _Recipe("SA", f"ifte({_SWITCHED} - 1, pmin, r)", "ct", {"low": 0.1, "high": 0.8}, _SWITCHED),
    _Recipe("KPB", "ct", f"ifte(rank(pt) + 1e-9 - {{share}} * total(1), {_NEVER}, ct)", {"share": 0.4}),
    _Recipe("Maxstd", f"-{_SPREAD}"),
    _Recipe("OMCT", f"-({{alpha}} * {_SPREAD} + (1 - {{alpha}}) * (second(pt) - pmin))", "ct", {"alpha": 0.9}),
    _Recipe("OLB", "pt", f"ifte(idle - 1, pt, {_NEVER})"),
    _Recipe("WQ", "r", "work"),
    _Recipe("JIT", _JIT, _JIT),
    _Recipe("EDD", "dd"),
    _Recipe("MS", "least(SL)"),
    _Recipe("MON", f"-most(w / {_P} * (1 - dd / queued))"),
    _Recipe("CR", f"-most(w / {_P} / (1 + (dd - pt - t) / pbar))"),
    _Recipe("COVERT", f"-most(w / {_P} * pos(1 - SL / ({{k}} * pbar)))", "ct", {"k": 0.2}),
    # By its logarithm, because the exponential underflows on distant due dates.
    _Recipe("ATC", f"least(SL / ({{k}} * pbar) - log(w / {_P}))", "ct", {"k": 0.5}),
    _Recipe("ATCS", _ATCS, "ct", {"k1": 0.5, "k2": 0.5}),
    _Recipe("Min-min", "ct"),
    _Recipe("Max-min", "-ct"),
    _Recipe("Min-max", "-ifte(pmin - pt, 1, pmin / pt)"),
    _Recipe("Sufferage", f"-({_SUFFERAGE})"),
    _Recipe("Sufferage2", f"-(({_SUFFERAGE}) * pt / pavg)"),
    _Recipe("RC", "exp({alpha} * log(max(pt / pavg, 1e-300))) * (t + ct) / mean(t + ct)", "ct", {"alpha": 0.2}),
    _Recipe("LJFR-SJFR", "ifte(-MRmax, -ct, ct)"),
    _Recipe("MECT", "ct", f"ifte(MRmax - least(ct), ifte(MRmax - ct, pt, {_NEVER}), ct)"),
)
QUEUE_RULES = _by_name(
    _Recipe("FIFO", "-TIQ"),
    _Recipe("SPT", "PT"),
    _Recipe("PT+WINQ", "PT + WINQ"),
    _Recipe("2PT+WINQ+NPT", "2 * PT + WINQ + NPT"),
    _Recipe("WMOD", "max(PT, ODD) / max(W, 1e-6)"),
    MANUAL_RULES["edd"],
    MANUAL_RULES["atcs"],
)
RECIPES = MANUAL_RULES | QUEUE_RULES
SHARES = {"low", "high", "share", "alpha"}


class ManualRule(Rule, kind="manual"):
    """A rule from the literature, by name. Under thesis timing it decides again at each release."""

    def __init__(self, name: str, /, batch: int = 1, **parameters: float) -> None:
        recipe = RECIPES[one_of("rule", name, RECIPES)]
        values = dict(recipe.parameters)
        for key, value in parameters.items():
            if not values:
                raise ValueError(f"{recipe.title} has no parameters, but {key!r} was given")
            if key not in values:
                raise ValueError(unknown(f"{recipe.title} parameter", key, values))
            label = f"{recipe.title}'s {key}"
            values[key] = number(label, value, 0, 1) if key in SHARES else positive(label, value)
        remember = recipe.remember and recipe.remember.format(**values)
        super().__init__(recipe.job.format(**values), recipe.machine.format(**values), remember, batch=batch)
        self._become(self._formulas._replace(name=recipe.title, parameters=tuple(values.items())), wakes=True)

    @property
    def name(self) -> str:
        """As the literature writes it."""
        return self._formulas.name

    @property
    def parameters(self) -> dict[str, float]:
        """Their values, with `batch` if that is set."""
        return dict(self._formulas.parameters) | ({"batch": self.batch} if self.batch > 1 else {})

    def saved_fields(self) -> Description:
        """See `BuiltIn`."""
        return {"name": self.name.lower(), "parameters": self.parameters}

    @classmethod
    def from_fields(cls, name: str, parameters: Mapping[str, float]) -> "ManualRule":  # type: ignore[override]
        """See `BuiltIn`."""
        return cls(name, **parameters)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"policy({self.name.lower()!r}{''.join(f', {k}={v!r}' for k, v in self.parameters.items())})"
