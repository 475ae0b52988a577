"""Tables whose words alone would mislead: each is read right or asked about, and each remedy gives the right plan."""

import inspect
import re

import numpy as np
import pytest

import umdr
from umdr.files.tables.words import titles, vocabulary

INF = np.inf
CLOCK = {"clock": "2027-03-01 06:00"}


def csv(text):
    return text.replace("|", "\n")


@pytest.mark.parametrize(
    "titles",
    [
        "Eva (h),Max (h),Lead (h)",
        "Per (h),K1 Max (h),Rusty (h)",
        "Mono,Colour,Festo",
        "Komori 2-colour,Komori 4-colour,High speed",
        "Kiln (S),Kiln (M),Kiln (L)",
        "Press (A),Press (B),Press (C)",
        "Small (S),Medium (M),Large (L)",
        "Time M1,Time M2,time_m3",
        "Zeit Brother (min),Zeit Makino (min),Zeit Fanuc (min)",
        "Operator 1 (h),Operator 2 (h),Operator 3 (h)",
        "Crew A,Crew B,Worker 1",
        "Eva (50%),Ben (80%),Tour",
    ],
)
def test_machines_with_misleading_names_are_all_read(read, titles):
    found = read(csv(f"Job,{titles}|a,40,50,60|b,30,60,50|c,70,40,80"))
    assert found.processing.tolist() == [[40, 50, 60], [30, 60, 50], [70, 40, 80]]
    assert found.unit == ("hours" if "(h)" in titles else "minutes" if "(min)" in titles else None)


@pytest.mark.parametrize(
    ("text", "options", "times"),
    [
        ("Job,Manual,Robot|a,505,145|b,,65|c,515,", {}, [[505, 145], [INF, 65], [515, INF]]),
        ("Job,Manual (h),Robot (h)|a,10,1|b,40,4|c,90,8", {}, [[10, 1], [40, 4], [90, 8]]),
        ("Job,Adet,Brother (min),Makino (min)|a,50,40,45", {}, [[40, 45]]),
        ("Job,K1 (h),K2 (h),Max (h)|a,4,5,5|b,6,3,6", {}, [[4, 5], [6, 3]]),
        ("Job,Colour,Brother,Makino|a,9010,4,5", {}, [[4, 5]]),
        ("Job,L1 (hod),L2 (min)|a,2,30", {}, [[2, 0.5]]),
        ("Job,Qty,L1 (min/100 pcs),L2 (Stk./Std.),L3 (pièces/min)|a,600,5,300,20", {}, [[30, 120, 30]]),
        ("Times in seconds per piece|Job,Quantity,L1,L2|a,600,6,12", {}, [[3600, 7200]]),
        ("Job,Qty,Machine,Time per piece (s)|a,600,L1,20", {}, [[12000]]),
        ("Job,Qty,Machine,Time,Unit|a,600,L1,20,s/pc", {}, [[12000]]),
        ("Job,Machine,Setup,Unit,Time,Unit|a,Saw,30,MIN,2,H", {}, [[2.5]]),
        ("Job,Machine,Time,ZE|a,Saw,2,H|b,Saw,30,MIN", {}, [[2], [0.5]]),
        ("Job,Saw,Mill|,h,min|a,2,30", {}, [[2, 0.5]]),
        (",[h],[min]|Job,Saw,Mill|a,2,30", {}, [[2, 0.5]]),
        ("Job,Saw,Mill|a,1.250,2.125", {}, [[1.25, 2.125]]),
        (
            "Job,Assigned to,Effort (h)|a,Ann,5|b,Bob,6",
            {"columns": {"machine": "Assigned to", "time": "Effort"}},
            [[5, INF], [INF, 6]],
        ),
        ("Job,Est. hours|a,5", {"machines": ["Saw", "Mill"], "columns": {"time": "Est. hours"}}, [[5, 5]]),
        ("Job,Machine,Time|a,Saw,1|b,Mill,2|c,Saw lub Mill,3|d,either,4", {}, [[1, INF], [INF, 2], [3, 3], [4, 4]]),
        ("Job;Machine;Time|a;Line 1, 2;5|b;Line 2;6", {}, [[5, 5], [INF, 6]]),
        ("Job,Phase,Machine,Make,Time|a,pilot,M1,Haas,4|a,pilot,M2,Mazak,5|b,series,M1,Haas,3", {}, [[4, 5], [3, INF]]),
        ("Task,Eva (h)|Login page,3|Fix cart total,3|Search,5", {}, [[3], [3], [5]]),
        ("Task,Eva (h)|Login,1|Search,2|Data export,3|Billing,5", {}, [[1], [2], [3], [5]]),
        (
            "Job,K1,K2|pH,1,1|Total nitrogen,4,3|Nitrate,2,2|Total iron,2,2|Lead,3,5",
            {},
            [[1, 1], [4, 3], [2, 2], [2, 2], [3, 5]],
        ),
        ("Job,K1,K2|A,4,5|B,3,6|Σ,7,11", {}, [[4, 5], [3, 6]]),
        ("Job,K1,K2|A,4,5|B,3,6|Acme total,7,11|C,1,2|ZF total,1,2|Grand total,8,13", {}, [[4, 5], [3, 6], [1, 2]]),
    ],
)
def test_the_times_are_those_that_the_table_means(read, text, options, times):
    assert read(csv(text), **options).processing.tolist() == times


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Job,Spülen (min),L1 (min),L2 (min)|a,20,480,540|b,30,240,540", {}, "'Spülen .min.'.*setup=TITLE"),
        ("Job,CIP (min),Saw (min),Mill (min)|a,20,70,60|b,30,80,90", {}, "'CIP .min.'.*may not be a machine"),
        ("Job,CIP (min),Rinse (min),Krones (min),Sidel (min)|a,20,25,480,540", {}, "'Rinse .min.'.*may not be"),
        ("Job,Shelf life (days),Krones (h),Sidel (h)|a,9,8,9", {}, "'Shelf life .days.'.*may not be"),
        ("Job,Due in (h),L1 (h),L2 (h)|a,9,8,9", {}, "'Due in .h.'.*due=TITLE"),
        ("Job,Need by,L1 (h)|a,12,8", {}, "'Need by'.*due=TITLE"),
        ("Job,Lhůta,L1 (h)|a,4.3.,8", {}, "'Lhůta'.*due=TITLE"),
        ("Job,Dim 1,Dim 2,Saw,Mill|a,1200,800,40,50", {}, "'Dim 1'.*may not be"),
        ("Job,Tour,Linie 1,Linie 2|a,1,480,400", {}, "'Tour'.*may not be"),
        ("Job,Kész,Saw,Mill|a,,3,2|b,1,1,2", {}, "'Kész'.*mark jobs as done"),
        ("Job,Brother (min),Makino (min),Fanuc|a,4,5,6", {}, "'Fanuc'.*may not be"),
        ("Job,Brother,Makino|a,4,#N/A", {}, "'Makino'.*may not be"),
        ("Job,L1 (tim),L2 (min)|a,2,30", {}, "what does 'tim' mean"),
        ("Job,L1 (min:sec)|a,1:30", {}, "what does 'min:sec' mean"),
        ("Job,Qty,L1 (bpm)|a,6000,600", {"ignore": "Qty"}, "what does 'bpm' mean"),
        ("Job,Qty,L1 (st/tim)|a,6000,600", {"machines": "L1 (st/tim)"}, "what does 'st/tim' mean"),
        ("Job,Qty,Machine,Cycle (s)|a,600,L1,20", {"columns": {"time": "Cycle"}}, "is this for each piece"),
        ("Job,Stroj,Čas (min)|a,Pila,5", {}, "machine='Stroj' time=TITLE"),
        ("Job,Qty,Machine,Hours needed|a,600,L1,20", {}, "machine='Machine' time=TITLE"),
        ("Job,Est. hours|a,5", {"machines": ["Saw", "Mill"]}, "time=TITLE"),
        ("Job,Steg,Machine,Time|a,10,Saw,1|a,20,Mill,2", {}, "steps that run in turn.*'after'"),
        ("Job,Op 10 (min),Op 20 (min)|a,60,45", {}, "steps that run in turn.*'after'"),
        ("Job,Saw (min),Mill (min),Total (min)|a,60,45,105", {}, "sum of the other times.*steps"),
        ("Job,K1,K2|A,4,5|B,3,6|Total,7,11|Capacity,40,40", {}, "row 5.*below the totals"),
        ("Task,Eva (h)|Login,1|Search,2|Fix cart total,3|Export,2", {}, "row 4.*looks like a row of totals"),
        *(
            (f"Job,Machine,Time|a,Saw,1|b,Mill,2|c,{cell},3", {}, "a machine")
            for cell in ("TBD", "?", "both", "dowolna")
        ),
        ("Job,Machine,Time|a,Saw,1|b,Mill,2|c,Saw vagy Mill,3", {}, "one machine or several"),
        ("Job,Machine,Time|a,M1-M3,1|b,M2,2", {}, "one machine or several"),
        ("Job;Saw;Mill|a;1,200;1,500|b;2,400;1,800", {}, "decimals or thousands"),
        ("Job,Läge,Saw|a,öppen,1|b,klar,2", {}, "does 'klar' mean"),
        ("Job,Status,Saw|a,Stopped,1|b,Stopped,2", {}, "does 'Stopped' mean"),
        ("Job,Status,Saw|a,REL PRT,1|b,REL CNF,2", {}, "does 'REL CNF' mean"),
        ("Job,Material status,Saw|a,in stock,1|b,blocked,2", {}, "does 'blocked' mean"),
        ("Job,Löschkennzeichen,Saw|a,,1|b,X,2", {}, "does 'X' mean"),
        ("Job,Before,Saw|a,b,1|b,,2", {}, "must wait for this one"),
        ("Job;Oven (min);Termin|a;30;14.30", CLOCK, "are these times of day"),
        ("Job,Oven (min),Due|a,30,8h|b,20,14h30", CLOCK, "'8h' is no time of day like the others"),
        ("Job,Scie (min),Délai|a,30,1980|b,40,1200", {}, "'Délai'.*due=TITLE"),
        ("Job,Due,Late penalty,Saw (min)|a,60,5,30|b,60,1,40", {}, "Give a column 'weight'"),
        ("Job,Hardness,Press 1,Press 2|a,58,45,52|b,62,72,80", {}, "'Hardness': these numbers may not be"),
        ("Order,Notes,Machine,Time|a,shirts,Saw,12|a,caps,Mill,40|b,bags,Saw,9", {}, "are these two jobs"),
        ("Job,Router,Zorp,Blick|a,1,3,9|b,1.5,4,11", {}, "'Blick': these numbers may not be"),
        ("Job;Oven (min);Termin|a;30;14,30|b;20;9,15", CLOCK, "are these times of day"),
        ("Job,Oven (h),Due|a,3,14h|b,2,15h", CLOCK, "are these times of day"),
        ("Job,Due,Strafe,Saw (min)|a,60,ja,30|b,60,nein,40", {}, "Give a column 'weight'"),
        ("Job,Termin (KW),Saw (h)|a,12,1", {}, "weeks of the calendar"),
        ("Job,Date,Release,Due,Saw (h)|a,2027-03-01,22:00,03:00,1", CLOCK, "before the release"),
        ("Job,Päivä,Release,Due,Saw (h)|a,2027-03-02,08:00,12:00,1", CLOCK, "due=TITLE due=TITLE"),
        ("Job,Due,Anyag,Saw (h)|a,2027-03-09,2027-03-05,1", CLOCK, "'Anyag': are these the release dates"),
    ],
)
def test_the_question_names_the_likely_cause(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(csv(text), **options)


@pytest.mark.parametrize(
    ("title", "first", "second"),
    [
        ("Payment status", "paid", "completed"),
        ("System status", "REL  PRT  MACM", "CRTD MANC"),
        ("Lack", "klar", "matt"),
        ("Setup sheet", "S-1", "S-2"),
        ("Pin type", "dowel", "spring"),
        ("Assigned by", "Kim", "Lee"),
        ("Best before", "2027-03-05", "2027-03-06"),
        ("Signed", "2027-01-05", "2027-01-06"),
        ("Warranty until", "2028-01-05", "2028-01-06"),
    ],
)
def test_ordinary_columns_draw_no_question(read, title, first, second):
    found = read(csv(f"Job,Due,{title},Saw (h)|a,2027-03-09,{first},1|b,2027-03-09,{second},2"), **CLOCK)
    assert found.notes == {title: (first, second)}


@pytest.mark.parametrize(
    ("text", "columns", "release", "due"),
    [
        ("Date,Release,Due|2027-03-02,08:00,12:00", {}, 26, 30),
        ("Due date,Due time|02.03.2027,3 PM", {}, 0, 33),
        ("Due time,Due date|,2027-03-02|b,1,9:00,2027-03-03", {}, 0, 42),
        ("Päivä,Klo|2027-03-02,15:00", {"due": ["Päivä", "Klo"]}, 0, 33),
        ("Not before,Due (UTC)|2027-03-02,2027-03-02 10:00", {}, 18, 29),
        ("Due (CET)|2027-03-02 10:00", {}, 0, 28),
        ("Due|2027-03-02 10:00 MEZ", {}, 0, 28),
        ("Due|9999-12-31|b,1,2027-03-02", {}, 0, INF),
    ],
)
def test_a_moment_is_put_together_from_all_that_the_table_says(read, text, columns, release, due):
    found = read(
        csv("Job,Saw (h)," + text.replace("|", "|a,1,", 1)), columns=columns, time_zone="Europe/Berlin", **CLOCK
    )
    assert (found.release[0], found.due[0]) == (release, due)


def test_a_line_below_a_matrix_gives_its_unit(read):
    found = read(csv("Job,Family,Saw (h)|a,x,1|b,y,1"), setups=csv("From,x,y|x,0,60|y,30,0||All times in minutes"))
    assert (found.family_names, found.setup.tolist()) == (("x", "y"), [[[0, 1], [0.5, 0]]])


def test_any_sheet_can_be_ignored_but_a_column_of_its_name_comes_first(read):
    jobs, matrix = [["Job", "Saw", "Setup"], ["a", 1, 2], ["b", 1, 2]], [["From", "a", "b"], ["a", 0, 3], ["b", 4, 0]]
    assert read({"Jobs": jobs, "Wartung": [["Datum", "Was"]]}, ignore="wartung").downtime is None
    assert read({"Jobs": jobs, "Setup": matrix}, ignore="Setup").setup.tolist() == [[[0, 3], [4, 0]]]


def test_only_a_calendar_of_working_time_is_asked_about(read):
    jobs = [["Job", "Saw"], ["a", 1]]
    with pytest.warns(UserWarning, match="was not read"):
        read({"Jobs": jobs, "Calendar": [["Week", "Monday"], [9, "2027-03-01"]]})
    with pytest.raises(ValueError, match="cannot be planned with"):
        read({"Jobs": jobs, "Calendar": [["Monday", "06:00-14:00"]]})
    with pytest.raises(ValueError, match="cannot be planned with"):
        read({"Jobs": jobs, "Mittag": [["Beginn", "Ende"], ["12:00", "13:00"]]})
    for hours in "12h-13h", "12:00 to 12:30", "06:00 – 14:00":
        with pytest.raises(ValueError, match="cannot be planned with"):
            read({"Jobs": jobs, "Breaks": [["Lunch", hours]]})
    for name in "Cost breakdown", "Hours":
        with pytest.warns(UserWarning, match="was not read"):
            read({"Jobs": jobs, name: [["Employee", "Hours"], ["Ann", 38]]})


def test_a_caption_that_names_an_order_is_no_header(read):
    found = read(csv("WO No.,4711,Customer,Acme|Job,Saw (min),Mill (min)|A,10,20|B,30,15"))
    assert found.processing.tolist() == [[10, 20], [30, 15]]


def test_a_unit_in_the_title_makes_8h30_a_duration(read):
    assert read(csv("Job,Saw (min),Due (min)|a,5,8h30|b,5,12h"), **CLOCK).due.tolist() == [510, 720]


@pytest.mark.parametrize("texts", [("min", "h"), ("m", "pcs"), ("pcs/h", "pcs/h"), ("done", "3"), ("14:30", "9:00")])
def test_a_saved_workbook_reads_back_whatever_its_notes_are_called(texts, tmp_path):
    words = sorted(set(re.findall(r"\b[a-z]+\b", inspect.getsource(vocabulary) + inspect.getsource(titles))))
    dated = {"unit": "minutes", "origin": "2027-03-01 06:00", "ready": [12.25, 3.25], "downtime": [(0, 1.15, 2.35)]}
    instance = umdr.Instance([[5, 6], [3, 4]], due=[14.3, 9.15], notes=dict.fromkeys(words, texts), **dated)
    umdr.write(instance, tmp_path / "saved.xlsx")
    assert umdr.read(tmp_path / "saved.xlsx") == instance


def test_14h30_is_a_time_of_day_where_a_moment_is_meant(read):
    found = read(csv("Job,Oven (min),Release,Due|a,1h30,8h00,14h30"), **CLOCK)
    assert (found.processing.item(), found.release.item(), found.due.item()) == (90, 120, 510)
    assert read(csv("Job,Oven (min),Due|a,5,02/03/2027 6h30"), dates="day-first", **CLOCK).due.item() == 24 * 60 + 30


@pytest.mark.parametrize("weight", ["Gewichtung", "Strafe (EUR)", "Pénalité"])
@pytest.mark.parametrize("job", ["Prod. Order", "WO #", "N° OF"])
def test_weights_and_jobs_may_have_the_titles_of_other_languages_and_systems(read, job, weight):
    found = read(csv(f"{job},Due,{weight},K1 (min)|a,60,5,30|b,60,1,40"))
    assert (list(found.job_names), found.weight.tolist()) == (["a", "b"], [5, 1])


@pytest.mark.parametrize(
    "text",
    [
        "Job,Due,K1,K2|Check seals,20,4,3|Paint,25,2,1|Total rebuild,30,19,12",
        "Job,Due,Notes,K1|Check seals,20,urgent,4|Sum invoices,30,,9|Total rebuild,40,,19",
        "Job,K1,K2|Check seals,4,3|Total rebuild,19,12",
        "Job,Due,Customer,K1,K2|Fit,9,ZF,2,1|Trim,8,VW,7,5|Sum invoices,7,ZF,9,6|Paint,9,VW,3,2",  # By chance.
        "Job,Due,Machine,Time|Fit,9,K1,4|Trim,8,K2,3|Total rebuild,7,K1,20",
    ],
)
def test_a_job_may_be_called_like_a_total(read, text):
    assert list(read(csv(text)).job_names) == [row.split(",")[0] for row in text.split("|")[1:]]


@pytest.mark.parametrize(
    "text",
    [
        "Job,Due,K1|A,9,4|B,9,3|C,9,5|Total week 9,,7",  # Out of date, like the next three.
        "Job,Qty,K1 (h)|A,50,4|B,50,3|C,50,5|Gesamt KW 9,100,7",
        "Job,Machine,Time|A,K1,4|B,K2,3|C,K1,9|Sum of orders,,7",
        "Job,Customer,K1|A,ZF,9|B,ZF,8|C,ZF,9|D,ZF,7|E,ZF,2|ZF total,ZF,33",
        "Job,K1,K2|A,4,8|B,2,4|Average load,3,6",
        "Job,K1,K2|A,4,8|B,2,4|Mittelwert,3,6",
        "Job,K1|frame,40|door,35|Kopā sarkans,75|lid,20|hinge,15|Kopā zils,35",
    ],
)
def test_a_total_is_known_without_adding_up_or_without_a_known_word(read, text):
    with pytest.raises(ValueError, match="looks like a row of totals"):
        read(csv(text))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Job,Adet,Saw,Mill,Drill|a,44,41,52,38|b,31,33,27,36", "Adet"),
        ("Job,Saw,Mill,Количество|a,41,52,44|b,33,27,31", "Количество"),
        ("Job,Paneler,Due,Saw,Mill|a,44,90,41,52|b,31,90,33,27", "Paneler"),  # Among the job's details.
        ("Job,Paneler,Saw,Mill|a,40,41,52|b,30,33,27|c,60,58,64|d,20,23,19", "Paneler"),  # Round counts.
        ("Job,Paneler,Brother,Makino|a,4,4.1,5.2|b,3,3.3,2.7|c,6,5.8,6.4|d,2,2.3,1.9", "Paneler"),
        ("Job,Due,Brother,Mill (min),Drill (min)|a,90,44,41,52|b,90,31,33,27", "Brother"),
    ],
)
def test_numbers_as_large_as_the_times_are_neither_taken_nor_dropped_in_silence(read, text, title):
    with pytest.raises(ValueError, match=f"'{title}'.*may not be a machine"):
        read(csv(text))


@pytest.mark.parametrize(
    ("text", "machines"),
    [
        ("Job,Saw,Mill (min),Drill (min)|a,44,41,52|b,31,33,27", ("Saw", "Mill", "Drill")),
        ("Job,Brother,Saw,Mill|a,44,41,52|b,31,33,27", ("Brother", "Saw", "Mill")),
        ("Job,Paneler,Due,Mill (min),Drill (min)|a,44,90,41,52|b,31,90,33,27", ("Mill", "Drill")),
        ("Job,Cell 1,Cell 2,Hand|a,120,150,330|b,40,36,95", ("Cell 1", "Cell 2", "Hand")),
    ],
)
def test_a_plain_name_beside_other_machines_needs_no_question(read, text, machines):
    assert read(csv(text)).machine_names == machines


@pytest.mark.parametrize("marks", [".,", ",."])
@pytest.mark.parametrize("total", ["", "|Total;1,245.5;960"])
def test_thousands_do_not_hide_a_machine_or_a_total(read, marks, total):
    text = f"Job;Saw (min);Brother (min)|a;45.5;60|b;1,200;900{total}".translate(str.maketrans(".,", marks))
    assert read(csv(text)).processing.tolist() == [[45.5, 60], [1200, 900]]
