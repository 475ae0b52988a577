"""What the titles of columns and sheets say: a role, a machine's name, a unit."""

import difflib
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from umdr.files.sheets.cells import Cell, text_of
from umdr.files.tables.words import vocabulary
from umdr.files.tables.words.vocabulary import unaccented, words_in
from umdr.problem.calendar import is_unit, unit_of

MACHINE_MARK, NOTE_MARK = "machine:", "note:"  # Before a title, they say what the column is.
MAPPED, ENGLISH, TRANSLATED = range(3)
_DURATIONS = ("time", "setup", "mtbf", "mttr")


class Claim(NamedTuple):
    """A title's claim to a role. The lowest `origin` wins, and among equals the lowest `rank`."""

    origin: int
    rank: int
    role: str


class Roles:
    """The roles that one kind of table has. Each has its English titles, the surest first, and after `|` others."""

    def __init__(self, titles: Mapping[str, str], mapped: Mapping[str, Sequence[str]] | None = None) -> None:
        self._titles = titles
        self.english = {role: text.partition("|")[0].split() for role, text in titles.items()}
        self._claims = {
            title: Claim(origin, rank, role)
            for role, text in titles.items()
            for origin, part in zip((ENGLISH, TRANSLATED), text.split("|"), strict=False)
            for rank, title in enumerate(part.split())
        }
        self.mapped = {
            title: Claim(MAPPED, rank, role)
            for role, own in (mapped or {}).items()
            for rank, title in enumerate(own)
            if role in titles
        }

    def with_columns(self, mapped: Mapping[str, Sequence[str]]) -> "Roles":
        """With the titles that a user has given to roles."""
        return Roles(self._titles, mapped)

    def claim(self, title: Cell) -> Claim | None:
        """The role that a title names, if any."""
        text = text_of(title)
        mapped = (claim for own, claim in self.mapped.items() if unaccented(own.strip()) in spellings(text))
        if (claim := next(mapped, None)) or mark(text):
            return claim
        # "Setup minutes" is a set-up, but "Machine hours" is no machine.
        without_unit = self._claims.get(key(parsed(text).name))
        is_duration = without_unit and without_unit.role in _DURATIONS
        return self._claims.get(key(text)) or (without_unit if is_duration else None)

    def role_of(self, title: Cell) -> str | None:
        """The role of `claim`."""
        return claim.role if (claim := self.claim(title)) else None

    def misspelt(self, title: str, missing: Iterable[str]) -> str | None:
        """The missing role that a title looks meant for."""
        own = key(title)
        for role in missing:
            titles = [known for known in self.english[role] if not own.startswith(known) or not own[-1].isdigit()]
            # Only the first title is so usual that two swapped letters are a slip, not another word.
            if difflib.get_close_matches(own, titles, cutoff=0.82) or sorted(own) == sorted(self.english[role][0]):
                return role
        return None


_MACHINE = "machine resource workcenter workcentre station machinename machineid"
_MACHINE_ABROAD = "maschine arbeitsplatz maquina macchina"
_TIME = "time duration processingtime processing runtime hours minutes"
_TIME_ABROAD = "dauer zeit bearbeitungszeit laufzeit duree temps duracion tiempo durata tempo duur tijd"
_SETUP = "setup setuptime changeover changeovertime"
_SETUP_ABROAD = "rustzeit ruestzeit rusten ruesten reglage tempsdereglage preparacion attrezzaggio omsteltijd"
JOBS = Roles(
    {
        "job": "job order jobid orderid jobno orderno jobnumber ordernumber ordernr jobname workorder task lot id name"
        "| auftrag auftragsnummer auftragsnr fertigungsauftrag ordre commande orden pedido ordine commessa ordem "
        "jobnum ordernum workorderno wo wono wonumber monumber prodorder productionorder productionorderno nof",
        "release": "release releasedate releasetime released ready readydate readytime arrival arrivaltime "
        "arrivaldate available availablefrom earlieststart notbefore "
        "| freigabe freigabedatum fruhesterstart verfugbarab",
        "due": "due duedate duetime dueby dueon dueat duedatetime deadline delivery deliverydate | liefertermin "
        "termin lieferdatum fallig falligkeit echeance datedelivraison fechadeentrega entrega scadenza leverdatum "
        "reqduedate",
        "weight": "weight tardinessweight penalty | gewichtung strafe penalite ponderation penalizacion penale",
        "earliness_weight": "earlinessweight",
        "completion_weight": "completionweight",
        "family": "family productfamily setupfamily jobfamily setupgroup | familie rustgruppe famille familia famiglia",
        "after": "after predecessor predecessors dependson | vorganger vorgaenger",
        "machine": f"{_MACHINE} machines | {_MACHINE_ABROAD}",
        "time": f"{_TIME} | {_TIME_ABROAD}",
        "setup": f"{_SETUP} | {_SETUP_ABROAD}",
        "quantity": "",  # Found by its words, and only where there are rates.
    }
)
SETUPS = Roles(
    {
        "machine": f"{_MACHINE} | {_MACHINE_ABROAD}",
        "from": "from fromto previous fromfamily fromjob before | von vonnach de da van",
        "to": "to next tofamily tojob | nach vers naar",
        "time": f"{_TIME} {_SETUP} | {_TIME_ABROAD} {_SETUP_ABROAD}",
    }
)
DOWNTIME = Roles(
    {
        "machine": f"{_MACHINE} | {_MACHINE_ABROAD}",
        "start": "start from begin | von beginn debut inicio inizio",
        "end": "end to until finish | bis ende fin fine",
    }
)
STATE = Roles(
    {
        "machine": f"{_MACHINE} name | {_MACHINE_ABROAD}",
        "ready": "ready busyuntil freeat free available availablefrom readyat readytime | belegtbis freiab",
        "family": "family lastfamily lastjob setupfor currentfamily last",
        "mtbf": "mtbf",
        "mttr": "mttr",
    }
)
FAMILIES = Roles({"family": "family"})
SHEETS = Roles(
    {
        "jobs": "jobs orders job order | auftrage auftraege",
        "setups": "setups setup setuptimes changeovers changeover | rustzeiten ruestzeiten rustmatrix",
        "downtime": "downtime downtimes maintenance | stillstand stillstande wartung",
        "state": "machines state machinestate status | maschinen",
        "precedence": "precedence",
        "families": "families",
        "settings": "settings shop | einstellungen",
    }
)
COLUMN_ROLES = tuple({role: None for roles in (JOBS, SETUPS, DOWNTIME, STATE) for role in roles.english})


class Rate(NamedTuple):
    """So many of `what` in a `unit` of time; or, if `is_time_each`, the time for one."""

    what: str
    unit: str
    is_time_each: bool


class Title(NamedTuple):
    """A title taken apart: "Saw (min)" has the `name` Saw, the `remark` min and the `unit` minutes."""

    name: str
    remark: str = ""
    unit: str | None = None
    rate: Rate | None = None


_BRACKETS = re.compile(r"[(\[（](.*?)[)\]）]")
_PER = re.compile(r"(.*?)\s*(?:/|\b(?:per|pro|par|por|je)\b)\s*(.+)")
_LAST_WORDS = re.compile(r"(.+?)[\s_,:]+(?:in |en )?([^\W\d_]+(?: ?/ ?| p(?:er|ro|ar|or) )[^\W\d_]+|[^\W\d_]+)\.?")
_CLOCK_FORMATS = {"h:mm": "hours", "hh:mm": "hours", "h:mm:ss": "hours", "hh:mm:ss": "hours", "mm:ss": "minutes"}
_POINTS_IN_TIME = ("second", "hour", "day", "week", "wk", "tag", "woche", "jour", "semaine", "dia", "hora")
_EACH = re.compile(r"(.+?)\s*(?:/|\b(?:per|pro|par|por|je) )\s*(\d* ?[^\W\d_]+)\.?", re.I)
_LETTERED = re.compile(r"(.+?) +[(\[]?([A-Za-z])[)\]]?")
_TIME_ON = re.compile(r"(processing |run ?)?(time|duration) (on|at) +", re.I)


@lru_cache(maxsize=4096)
def parsed(title: str) -> Title:
    """The unit or rate is in brackets or is the last word. After a mark, all is name."""
    if own := mark(title):
        return Title(title[len(own) :].strip())
    remarks = list(_BRACKETS.finditer(title[:200]))
    for found in remarks:
        if measured := with_remark(title[: found.start()].strip(), found[1]):
            return measured
    last = _LAST_WORDS.fullmatch(title[:200])
    # A last letter is more often a name, as in "Line D", and "Due week" is no number of weeks.
    is_unit_like = last and (len(last[2]) > 1 or last[2] == "h") and last[2].lower() not in _POINTS_IN_TIME
    if last and is_unit_like and (measured := with_remark(last[1], last[2])):
        return measured
    if last and "/" in last[2] and vocabulary.PIECES.make_up(last[2].partition("/")[0]):
        return Title(title, last[2].casefold())
    return Title(title, remarks[0][1].strip().casefold() if remarks else "")


def parsed_together(titles: Sequence[str]) -> list[Title]:
    """A letter that tells titles apart is no unit, as in "Oven (S)" and "Oven (L)", or "Small (S)" and "Large (L)"."""
    series: dict[str, set[str]] = {}
    for found in filter(None, map(_LETTERED.fullmatch, (title for title in titles if not mark(title)))):
        is_initial = found[2].isupper() and found[1].startswith(found[2])
        series.setdefault("" if is_initial else found[1], set()).add(found[0])
    names = {title for own in series.values() if len({title.rstrip(")]")[-1] for title in own}) > 1 for title in own}
    return [Title(title) if title in names else parsed(title) for title in titles]


def with_remark(name: str, remark: str) -> Title | None:
    """A title of this name, if the remark is a unit of time or a rate."""
    remark = re.sub(r"^(in|en) ", "", remark.strip().casefold()).replace(" each", "/each")
    each = _EACH.fullmatch(name)
    if each and is_unit(remark) and vocabulary.PIECES.make_up(each[2]):  # "Time per piece (s)"
        name, remark = each[1], f"{remark}/{each[2].casefold()}"
    if is_unit(remark) or remark in _CLOCK_FORMATS:
        return Title(name, remark, _CLOCK_FORMATS.get(remark) or unit_of(remark))
    if remark in ("pph", "uph"):
        return Title(name, remark, rate=Rate("pcs", "hours", False))
    if found := _PER.fullmatch(remark):
        above, below = found[1] or "pcs", found[2]
        # In "m/min" the m is a length, and so it is in "min/m".
        if is_unit(below) and not (below == "m" and is_unit(above)):
            return Title(name, remark, rate=Rate(above, unit_of(below), False))
        if is_unit(above):
            return Title(name, remark, rate=Rate(below, unit_of(above), True))
    return None


def is_of_rates(name: str) -> bool:
    """True of "Cycle time" and "Time per batch", but not of the machines "High speed" and "Per"."""
    is_paced = vocabulary.RATES.occur_in(name) and not {"high", "low"}.intersection(words_in(name))
    return is_paced or (bool(_EACH.fullmatch(name)) and "/" not in name)


def is_like_rate(remark: str) -> bool:
    """True of "pcs/shift", "per batch" and "bpm", whether or not they can be read."""
    return bool(_PER.fullmatch(remark) or re.fullmatch("[a-z]p[hms]", remark))


@lru_cache(maxsize=4096)
def key(title: str) -> str:
    """Without case, accents, spaces, punctuation, or a remark in brackets."""
    return re.sub(r"[\W_]", "", unaccented(_BRACKETS.sub("", title[:200])))


def mark(title: str) -> str:
    """The mark that the title begins with, or ""."""
    return next((own for own in (MACHINE_MARK, NOTE_MARK) if title[:10].lower().startswith(own)), "")


def without_time_on(name: str) -> str:
    """The Saw in "Time on Saw"."""
    return name[found.end() :] if (found := _TIME_ON.match(name)) else name


def spellings(title: str) -> set[str]:
    """What a user may call this title, without case or accents. They may leave out its unit."""
    name = parsed(title).name
    return {unaccented(title), unaccented(name if mark(title) else without_time_on(name))}


def rate_in_caption(text: str) -> Title | None:
    """The rate of a line such as "Times in seconds per piece" or "Output (pcs/h)"."""
    if not (vocabulary.TIME_WORDS.occur_in(text) or vocabulary.RATES.occur_in(text) or "output" in words_in(text)):
        return None
    found = parsed(text.rstrip("."))
    is_of_work = found.rate and not (vocabulary.MONEY.make_up(found.rate.what) or is_unit(found.rate.what))
    return found if is_of_work else None


def unit_in_caption(text: str) -> str | None:
    """The unit of a line such as "All times in minutes", "Set-ups (min)" or "Unit: hours"."""
    words = words_in(text)
    is_of_times = vocabulary.TIME_WORDS.occur_in(text) or vocabulary.SETUP_WORDS.make_up(parsed(text).name)
    if is_of_times and (unit := parsed(text).unit):
        return unit
    for before, word in itertools.pairwise(words):
        is_stated = before in vocabulary.UNIT_TITLES or (is_of_times and before in ("in", "en"))
        if is_stated and is_unit(word) and word != "m":
            return unit_of(word)
    return None
