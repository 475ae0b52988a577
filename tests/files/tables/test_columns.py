"""Which columns are machines, and which columns and rows are honoured or asked about."""

import numpy as np
import pytest

INF = np.inf


def table(header, *rows):
    return "\n".join([header, *(f"J{k},{row}" for k, row in enumerate(rows))])


@pytest.mark.parametrize(
    ("text", "machines"),
    [
        (table("job,Saw,Mill,Drill", "4,90,0.5", "5,70,1"), ["Saw", "Mill", "Drill"]),
        (table("job,Anna,Ben,Carl", "4,9,5", "6,7,"), ["Anna", "Ben", "Carl"]),
        (table("job,A,B", "4,90", "6,70"), ["A", "B"]),
        (table("job,Hermle", "4", "6"), ["Hermle"]),
        (table("job,Lathe 1,Lathe 2,Hermle", "40,45,30", "60,70,80"), ["Lathe 1", "Lathe 2", "Hermle"]),
        (table("job,Säge,Fräse,Härteofen", "4,5,600"), ["Säge", "Fräse", "Härteofen"]),
        (table("job,Množství,K1 (min),K2 (min)", "500,600,450"), ["K1", "K2"]),
        (table("job,Qty,Length (m),Price (€),Hermle [h]", "5,6,4,5"), ["Hermle"]),
        (table("job,Saw (min),Mill", "40,50"), ["Saw", "Mill"]),
        (table("job,K1 (min),K2", "40,5000"), ["K1", "K2"]),
        (table("job,Saw time (min),Mill_min,Line D (min)", "4,5,6"), ["Saw", "Mill", "Line D"]),
        (table("job,Cooling tunnel (h),Batch oven 2 (h)", "4,5"), ["Cooling tunnel", "Batch oven 2"]),
        (table("job,Saw,Mill,Lieferant,Drawing no", "4,5,,4711"), ["Saw", "Mill"]),
        (table("job,Saw,Mill,Drill", "4,5,", "5,6,"), ["Saw", "Mill", "Drill"]),
        (table("job,Lead time (days),Total (h),K1 (h),K2 (h)", "9,12,4,5"), ["K1", "K2"]),
        (table("job,Drehbank,Index G200", "30,35", "40,44"), ["Drehbank", "Index G200"]),
        (table("job,Router,Homag,SCM,Weeke", "1,1,1.5,4.5", "1.5,2.5,3,7"), ["Router", "Homag", "SCM", "Weeke"]),
        (table("job,Losgröße,Okuma (min),Chiron (min)", "25,45,52", "50,72,80"), ["Okuma", "Chiron"]),
        (table("job,Address 1,Address 2,Saw", "Main Street,Springfield,5"), ["Saw"]),
    ],
)
def test_a_column_is_a_machine_on_evidence(read, text, machines):
    found = read(text)
    assert list(found.machine_names) == machines
    assert len(found.notes or ()) == text.split("\n")[0].count(",") - len(machines)


@pytest.mark.parametrize(
    ("title", "values"),
    [
        *((title, (400, 500, 300)) for title in ("Shift", "Operators", "Pallets", "Score", "Stückzahl", "Cavidades")),
        ("Dutiny", (4, 8, 4)),  # Far smaller than the times.
        ("Darabszám", (20_000, 8000, 4000)),
        ("Forma", (400, 500, 400, 400, 500, 400, 400, 500)),  # A code.
        ("Pořadí", (300, 310, 320, 330, 340, 350, 360, 370)),  # A running number.
        ("Odvoz", ("7:30", "8:00", "9:15")),
    ],
)
@pytest.mark.parametrize("machines", ["IM-80,IM-150", "Saw,Mill"])
def test_numbers_without_evidence_are_asked_about(read, title, values, machines):
    times = np.random.default_rng(0).integers(280, 600, (len(values), 2))
    text = table(f"job,{title},{machines}", *(f"{own},{a},{b}" for own, (a, b) in zip(values, times, strict=True)))
    with pytest.raises(ValueError, match=f"column '{title}'.*may not be a machine"):
        read(text)
    found = read(text, ignore=title)
    assert (found.processing.tolist(), found.notes) == (times.tolist(), {title: tuple(map(str, values))})


def test_another_table_that_names_a_machine_is_evidence(read):
    found = read(table("job,Saw,Tunnel", "4,900"), state="machine,ready\nTunnel,3")
    assert (found.machine_names, found.ready.tolist()) == (("Saw", "Tunnel"), [0, 3])


def test_machines_with_any_names_and_random_times_read_without_a_question(read):
    rng = np.random.default_rng(0)
    for _ in range(60):
        times = rng.integers(1, 101, (rng.integers(6, 30), rng.integers(2, 5)))
        header = ",".join(["job", *["Hermle", "Mazak", "Okuma", "Doosan"][: times.shape[1]]])
        assert read(table(header, *(",".join(map(str, row)) for row in times))).processing.tolist() == times.tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("job,Op,machine,time\nA,10,Saw,1\nA,20,Mill,2", "'Op': are these steps"),
        ("Auftrag;Vorgang;Maschine;Dauer\nA;Sägen;S1;1\nA;Fräsen;F1;2", "'Vorgang': are these steps"),
        ("job,Művelet,machine,time\nA,10,Saw,1\nA,20,Mill,2", "'Művelet'.*two jobs"),
        ("job,Item,machine,time\nA,cap,Saw,1\nA,lid,Mill,2", "row 3, column 'Item'.*two jobs"),
        ("job,Order,Operation,Saw\n1,A,cut,1\n2,A,trim,2", "'Operation': are these steps"),
        (table("job,Step 1 (min),Step 2 (min),Saw (min)", "1,2,3"), "'Step 1 .min.'"),
        (table("job,Status,Saw", "open,1", "Done,2"), "row 3, column 'Status': does 'Done'"),
        (table("job,Status,Saw", "nyitott,1", "kész,2"), "'Status': does 'nyitott'"),
        (table("job,Lage,Saw", "offen,1", "storniert,2"), "row 3, column 'Lage'"),
        (table("job,Cancelled,Saw", "no,1", "yes,2"), "row 3, column 'Cancelled'"),
        (table("job,Active,Saw", "yes,1", "no,2"), "row 3, column 'Active'"),
        (table("job,% complete,Saw (h)", "0,1", "40,2"), "row 3, column '% complete'"),
        (table("job,Nur auf,Saw,Mill", ",1,2", "mill,2,3"), "row 3, column 'Nur auf'.*fix the job's machine"),
        (table("job,Machine,Saw,Mill", "Saw,1,2"), "'Machine'.*fix the job's machine"),
        (table("job,Fixed start,Saw (h)", ",1", "7,2"), "'Fixed start'.*fix the job's machine or start"),
        (table("job,Nach,Saw", ",1", "J0,2"), "'Nach'.*must end first"),
        (table("job,Lhůta,Saw (h)", "2027-03-01,1"), "'Lhůta': are these the due dates"),
        (table("job,Prioridad,Saw (h)", "1,1"), "most urgent"),
        (table("job,Ship days,Saw (h)", "12,9"), "'Ship days': is this time part"),
        (table("job,Delivery week,Saw (h)", "12,9"), "'Delivery week': are these the due dates"),
        (table("job,Cleaning (min),Saw (min)", "5,9"), "'Cleaning .min.': is this time part"),
        (table("job,Kühlzeit (s),Saw (min)", "5,9"), "'Kühlzeit .s.': is this time part"),
        (table("job,machine,time (min),Seřízení (min)", "Saw,5,9"), "'Seřízení .min.': is this time part"),
        (table("job,machine,time,Efficiency", "Saw,5,0.8"), "'Efficiency': does this rate"),
        (table("job,Saw (pcs/h)", "600"), "a rate, not a time"),
        (table("job,Quantity (t),Saw (kg/h)", "2,600"), "this counts 'kg'"),
        (table("job,Setup,Saw", "red,1"), "'Setup': are these set-up times, or what they depend on"),
        (table("job,Saw (h),Mill (h),Razem (h)", "1,2,3", "4,4,8"), "'Razem .h.'"),
        (table("job,Saw (h),Mill (h),Kopā (h)", "1,2,3", "4,4,8"), "sum of the other times"),
        (table("job,machine,time", "Saw + Mill,1"), "need several machines"),
        (table("job,machine,time", '"Press, large",1'), "one machine or several"),
        (table("job,machine,time", "Saw,1,5"), "column 4.*no title"),
        ("job,Saw,Mill\nA1,4,5\nA2,3,6\nKopā,7,11", "row 4.*totals"),
        ("job,due,Saw\nframe,9,4\ndoor,9,3\nKopā,,7\nlid,9,1", "row 4.*totals"),
        ("job,Saw\nA,4\nB,3\nTotal week 9,6", "row 4.*totals"),
        ("job,Saw\n#BEZUG!,4", "#BEZUG! is a formula's error"),
        ("job,family,Saw\nA,#N/A,4", "'family': #N/A is a formula's error"),
    ],
)
def test_what_would_change_the_plan_is_asked_about(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        table("job,Status,Saw", "Open,1", "released,2"),
        table("job,State,Customer,Saw", "TX,Total Energies,1", "CA,Acme,2"),
        table("job,Order date,Saw", "2027-01-02,1", "2027-01-03,2"),
        table("job,Cancelled,Locked,Saw", "no,FALSE,1", ",,2"),
        table("job,Operation,Finish,Saw", "cut,matt,1", "trim,gloss,2"),
        table("job,Type,Note,Saw", "raw,,1", "finished goods,call when done,2"),
        table("job,Price,Saw (h)", "#N/A,1", "5,2"),
    ],
)
def test_ordinary_columns_are_carried_along(read, text):
    found = read(text)
    assert (found.processing.tolist(), len(found.notes)) == ([[1], [2]], text.split("\n")[0].count(",") - 1)


@pytest.mark.parametrize(
    ("text", "options", "times"),
    [
        (table("job,machine,time", '"Saw, Mill",5', "Mill,6"), {}, [[5, 5], [INF, 6]]),
        (table("job,machine,time", "Saw,5", "Mill,6", "Saw / Mill,7"), {}, [[5, INF], [INF, 6], [7, 7]]),
        (table("job,machine,time", "K1;K2,5", "K2 or K1,6"), {}, [[5, 5], [6, 6]]),
        (table("job,machine,time", "Saw,5", "Old saw,6", "any,7"), {}, [[5, INF], [INF, 6], [7, 7]]),
        (table("job,machine,time", '"Press, large",5'), {"machines": "Press, large"}, [[5]]),
        (table("job,Duration", "5", "6"), {"machines": ["Saw", "Mill"]}, [[5, 5], [6, 6]]),
        (table("job,Duration", "5"), {"state": "machine\nSaw\nMill\nDrill"}, [[5, 5, 5]]),
        ("job,machine,time,Note\nA,X,1,fast\nA,Y,2,slow", {}, [[1, 2]]),
        ("job,Item,machine,time\nA,a,X,1\nA,b,Y,2", {"columns": {"job": ["job", "Item"]}}, [[1, INF], [INF, 2]]),
        (table("job,machine,Rüstzeit (min),Time (h)", "Saw,30,2", "Saw,,1"), {}, [[2.5], [1]]),
        (table("job,Setup,Saw,Mill", "2,10,"), {}, [[12, INF]]),
        (table("job,K1 setup (min),K1 (min),Setup K2 (min),K2 (min)", "1,10,2,20"), {}, [[11, 22]]),
        (table("job,Qty,K1 (pcs/h),K2 (Stk/min),K3 (s/pc)", "600,300,0,9"), {"unit": "min"}, [[120, INF, 90]]),
        (table("job,Menge (kg),K1 (kg/h)", "600,300"), {}, [[2]]),
        (table("job,n,machine,Time (min/piece)", "6,Saw,1.5"), {"columns": {"quantity": "n"}}, [[9]]),
        ("job,Saw,Mill\nA,4,5\nB,3,\nGesamtergebnis,7,5", {}, [[4, 5], [3, INF]]),
        ("job,Saw\nTotal,7\nA,4\nB,3", {}, [[4], [3]]),
        ("job,Saw\nA,4\nB,3\nSubtotal red,7\nC,2\nSubtotal blue,2\n,9", {}, [[4], [3], [2]]),
        ("job,Saw,Mill\nA,1,1\nB,2,2\nC,3,3", {}, [[1, 1], [2, 2], [3, 3]]),
        ("job,Saw\nframe,1\ndoor,2\nlid,3", {}, [[1], [2], [3]]),
        ("job,Saw\nTotal 4711,1\nShell 4712,5\nTotal 4713,3", {}, [[1], [5], [3]]),
    ],
)
def test_what_can_be_honoured_is(read, text, options, times):
    assert read(text, **options).processing.tolist() == times


def test_any_title_can_be_given_a_role_in_any_table(read):
    columns = {"job": "Zakázka", "due": "lhuta", "weight": "Priority", "start": "Od", "end": "Do", "machine": "Stroj"}
    text = "Zakázka;Order;Lhůta (h);Due;Priority;Saw (min)\nA;x;2;soon;3;4"
    found = read(text, columns=columns, downtime="Stroj;Od;Do\nSaw;1;2")
    assert (found.job_names, found.due.tolist(), found.weight.tolist()) == (("A",), [120], [3])
    assert (found.downtime.tolist(), found.notes) == ([[0, 1, 2]], {"Order": ("x",), "Due": ("soon",)})
    with pytest.raises(ValueError, match="no column 'Termn' for due"):
        read("job,Saw\nA,1", columns={"due": "Termn"})
    with pytest.raises(ValueError, match="Did you mean 'due'"):
        read("job,Saw\nA,1", columns={"deu": "Saw"})


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"downtime": "machine,start,end,Repeat\nSaw,1,2,daily"}, "'Repeat'.*on which days"),
        ({"state": "machine,ready,Status\nSaw,0,broken"}, "'Status'.*what a machine can do"),
        ({"state": "machine,ready,Count\nSaw,0,3"}, "'Count'.*what a machine can do"),
        ({"setups": "from,to,time\nA,A,0"}, "'Setup': there is a table of set-up times too"),
    ],
)
def test_further_tables_are_asked_about_too(read, tables, message):
    with pytest.raises(ValueError, match=message):
        read("job,Setup,Saw\nA,1,2", **tables)


def test_a_sheet_that_the_plan_needs_is_not_passed_over(read):
    book = {"Jobs": [["job", "Saw"], ["A", 1]], "Shifts": [["Mon-Fri", "6-14"]]}
    with pytest.raises(ValueError, match="'Shifts' cannot be planned with"):
        read(book)
    assert read(book, ignore="shifts").jobs == 1
