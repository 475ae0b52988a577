"""What the titles of columns and sheets mean."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from umdr.problem.calendar import is_unit

Roles = Mapping[str, str]  # Each role's titles, the surest first.

MACHINE_MARK, NOTE_MARK = "machine:", "note:"  # Before a title, they say what the column is.
_MACHINE = "machine resource workcenter workcentre station machinename machineid"
_TIME = "time duration processingtime processing runtime hours minutes"
JOBS: Roles = {
    "job": "job order jobid orderid jobno orderno jobnumber ordernumber ordernr jobname workorder task lot id name",
    "release": "release releasedate releasetime released ready readydate readytime arrival arrivaltime "
    "arrivaldate available availablefrom earlieststart",
    "due": "due duedate duetime dueby dueon dueat duedatetime deadline delivery deliverydate",
    "weight": "weight tardinessweight penalty",
    "earliness_weight": "earlinessweight",
    "completion_weight": "completionweight",
    "family": "family productfamily setupfamily jobfamily setupgroup",
    "after": "after predecessor predecessors dependson",
    "machine": _MACHINE,
    "time": _TIME,
}
SETUPS: Roles = {
    "machine": _MACHINE,
    "from": "from fromto previous fromfamily fromjob before",
    "to": "to next tofamily tojob",
    "time": f"{_TIME} setup setuptime changeover",
}
DOWNTIME: Roles = {"machine": _MACHINE, "start": "start from begin", "end": "end to until finish"}
STATE: Roles = {
    "machine": f"{_MACHINE} name",
    "ready": "ready busyuntil freeat free available availablefrom readyat readytime",
    "family": "family lastfamily lastjob setupfor currentfamily last",
    "mtbf": "mtbf",
    "mttr": "mttr",
}
SHEETS: Roles = {
    "jobs": "jobs orders job order",
    "setups": "setups setup setuptimes changeovers changeover",
    "downtime": "downtime downtimes maintenance",
    "state": "machines state machinestate status",
    "precedence": "precedence",
    "families": "families",
    "settings": "settings shop",
}

_HINTS = {
    "due": "due deadline delivery ship shipping promised required need needed",
    "release": "release start arrival ready earliest",
}
_URGENCY = "priority prio urgency importance rank"
_TEXT = (
    "customer client note notes comment comments remark remarks description product part item article material "
    "sku colour color status name reference ref"
)
_NOT_A_TIME = (
    "quantity qty amount count pieces pcs units size batch volume length width height thickness diameter mass kg "
    "price cost value revenue profit margin total sum average mean min max id no nr number code index row zip "
    "postcode phone year month week day date slack setup start end finish tardiness lateness due release "
    "weight deadline lead time duration"
)
_AFTER_TEXT = "no nr number id code"
_TIME_ON = re.compile(r"(processing |run ?)?(time|duration) (on|at) +", re.I)


def _bare(title: Any) -> str:
    return re.sub(r"\(.*?\)|\[.*?\]", "", str(title)).casefold()


def key(title: Any) -> str:
    """Without case, spaces, punctuation, or a remark in brackets."""
    return re.sub(r"[\W_]", "", _bare(title))


def remark(title: Any) -> str:
    """What a title has in brackets, such as a unit. After a mark, all is name."""
    found = re.search(r"[(\[](.*?)[)\]]", str(title))
    return found[1].strip().casefold() if found and not mark(title) else ""


def mark(title: Any) -> str:
    return next((own for own in (MACHINE_MARK, NOTE_MARK) if str(title).lower().startswith(own)), "")


def name(title: str) -> str:
    return title[len(mark(title)) :].strip()


def machine_name(title: str) -> str:
    """The titles "Saw (min)" and "Time on Saw" are both the machine Saw."""
    if mark(title):
        return name(title)
    if is_unit(remark(title)):
        title = re.split(r"[(\[]", title)[0].strip()
    return title[found.end() :] if (found := _TIME_ON.match(title)) else title


def role_of(title: Any, roles: Roles) -> str | None:
    own = key(title)
    return next((role for role, titles in roles.items() if own in titles.split() and not mark(title)), None)


def has_roles(row: Iterable[Any], roles: Roles, *needed: str) -> bool:
    return {role_of(cell, roles) for cell in row} >= set(needed)


def misspelt(title: Any, roles: Roles, missing: Iterable[str]) -> str | None:
    """The missing role that a title looks meant for."""
    own = key(title)
    for role in missing:
        titles = [known for known in roles[role].split() if not own.startswith(known) or not own[-1].isdigit()]
        # Only the first title is so usual that two swapped letters are a slip, not another word.
        if difflib.get_close_matches(own, titles, cutoff=0.82) or sorted(own) == sorted(roles[role].split()[0]):
            return role
    return None


def _words(title: Any) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(title))
    return re.findall(r"[^\W\d_]+", _bare(spaced))


def _has_word(title: Any, words: str) -> bool:
    return not set(_words(title)).isdisjoint(words.split())


def hinted(title: Any) -> str | None:
    """The role that a column of dates with this title may be meant for."""
    return next((role for role, words in _HINTS.items() if _has_word(title, words)), None)


def is_urgency(title: Any) -> bool:
    return _has_word(title, _URGENCY)


def may_be_text(title: Any) -> bool:
    return _has_word(title, _TEXT)


def is_text(title: Any) -> bool:
    """True of "Part no", but not of "Part washer"."""
    return may_be_text(title) and _words(title)[-1] in f"{_TEXT} {_AFTER_TEXT}".split()


def may_be_no_machine(title: str) -> bool:
    own = machine_name(title)
    if not key(own) or key(own).startswith("unnamed") or key(title) == "machine":
        return True
    # A numbered title is judged by its last word: "Batch oven 2" is a machine, and "Week 9" is not.
    words = _words(own)[-1:] if key(own)[-1].isdigit() else _words(own)
    is_numbered_machine = _words(own)[:1] == ["machine"] and key(own)[-1].isdigit()
    return not is_numbered_machine and not set(words).isdisjoint(f"{_NOT_A_TIME} {_TEXT}".split())
