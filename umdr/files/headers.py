"""What the titles of columns and sheets mean."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

Roles = Mapping[str, str]  # Each role's titles, the surest first.

MACHINE_MARK, NOTE_MARK = "machine:", "note:"  # Before a title, they say what the column is.
_MACHINE = "machine resource workcenter workcentre station machinename machineid"
_TIME = "time duration processingtime processing runtime hours minutes"
JOBS: Roles = {
    "job": "job order jobid orderid jobno orderno jobnumber ordernumber ordernr jobname workorder task lot id name",
    "release": "release releasedate releasetime released ready readydate readytime arrival arrivaltime "
    "arrivaldate available availablefrom earlieststart",
    "due": "due duedate duetime dueby duedatetime deadline delivery deliverydate",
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


def _has_word(title: Any, words: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(title))
    return not set(re.findall(r"[^\W\d_]+", _bare(spaced))).isdisjoint(words.split())


def is_urgency(title: Any) -> bool:
    return _has_word(title, _URGENCY)


def is_text(title: Any) -> bool:
    return _has_word(title, _TEXT) and not key(title)[-1:].isdigit()


def may_be_no_machine(title: Any) -> bool:
    is_numbered = key(title)[-1:].isdigit()
    return not key(title) or key(title).startswith("unnamed") or (_has_word(title, _NOT_A_TIME) and not is_numbered)
