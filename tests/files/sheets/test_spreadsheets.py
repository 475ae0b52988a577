"""Workbooks as programs save them."""

import random
import re
import shutil
import subprocess
import zipfile
from datetime import date, datetime, time, timedelta

import numpy as np
import openpyxl
import pytest

import umdr
from umdr.files.decoding import text_in

needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


def workbook(path, rows, formats=(), merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells, code in dict(formats).items():
        for (cell,) in book.active[cells]:
            cell.number_format = code
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def rewritten(path, change, part="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, change(data.decode()) if name == part else data)
    return path


def prefixed(xml):
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")


def without_addresses(xml):
    return re.sub(r'(<(c|row)) r="\w+"', r"\1", xml)


@pytest.mark.parametrize("style", [str, prefixed, without_addresses])
@pytest.mark.parametrize("result", ["<v/>", "<v>0</v>", ""])
def test_a_formula_without_its_result_is_asked_about(tmp_path, style, result):
    path = workbook(tmp_path / "jobs.xlsx", [["job", "Saw", "Mill"], ["A", 4, "=B2*2"]])
    rewritten(path, lambda xml: style(re.sub(r"<v ?/>|<v></v>", result, xml)))
    with pytest.raises(ValueError, match="cell C2: the formula has no saved result"):
        umdr.read(path)
    assert umdr.read(path, ignore="Mill").processing.tolist() == [[4]]


def test_a_formula_with_its_result_is_read(tmp_path):
    path = workbook(tmp_path / "jobs.xlsx", [["job", "release", "Saw"], ["A", "=1-1", "=2*2"]])
    results = iter(["<v>0</v>", "<v>4</v>"])
    rewritten(path, lambda xml: re.sub(r"<v ?/>|<v></v>", lambda _: next(results), xml))
    rewritten(path, lambda xml: xml.replace('fullCalcOnLoad="1"', ""), "xl/workbook.xml")
    assert umdr.read(path) == umdr.Instance([[4]], job_names="A", machine_names=["Saw"])


def test_a_formula_on_a_sheet_that_is_not_read_does_not_matter(read):
    with pytest.warns(UserWarning, match="'Summary' was not read"):
        assert read({"Jobs": [["job", "Saw"], ["A", 4]], "Summary": [["Sum", "=1+2"]]}).jobs == 1


def test_merged_cells_are_found_whatever_the_xml_looks_like(tmp_path):
    path = workbook(tmp_path / "jobs.xlsx", [["job", "due", "Saw"], ["A", 9, 4], ["B", None, 3]], merged=["B2:B3"])
    assert umdr.read(rewritten(path, prefixed)).due.tolist() == [9, 9]


@pytest.mark.parametrize(
    ("code", "due"),
    [("[$-de-CH]d. mmmm yyyy;@", 48), ('d"th" mmm', 48), ("d\\hmmm", 48), ("d.m.yy hh:mm", 24), ("m/d/yy h:mm", 24)],
)
def test_only_a_format_with_hours_makes_a_day_its_midnight(tmp_path, code, due):
    rows = [["job", "due", "Saw (h)"], ["A", date(2027, 3, 2), 4], ["B", datetime(2027, 3, 1, 9), 4]]
    path = workbook(tmp_path / "jobs.xlsx", rows, {"B2:B2": code})
    assert umdr.read(path, clock="2027-03-01").due.tolist() == [due, 9]


@pytest.mark.parametrize("code", ["h:mm", "[h]:mm", "hh:mm:ss"])
def test_durations_may_be_a_day_or_more(tmp_path, code):
    hours = [2, 24, 26, 100, 2000]
    rows = [["job", "Oven"], *([f"J{own}", own / 24] for own in hours)]
    found = umdr.read(workbook(tmp_path / "jobs.xlsx", rows, {"B2:B6": code}))
    assert (found.unit, found.processing.ravel().tolist()) == ("hours", hours)


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_filled(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "job", 1
    book.save(tmp_path / "jobs.xlsx")
    with pytest.raises(ValueError, match="past the limit"):
        umdr.read(tmp_path / "jobs.xlsx")


@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml", "_rels/.rels"])
def test_a_damaged_workbook_gets_a_message(tmp_path, part):
    path = rewritten(workbook(tmp_path / "jobs.xlsx", [["job", "M1"], ["A", 1]]), lambda xml: xml[:-40], part)
    with pytest.raises(ValueError, match="damaged"):
        umdr.read(path)


def test_text_is_decoded_right_however_short_it_is(tmp_path):
    rng, words = random.Random(0), ["Säge", "Größe", "Ø12", "€", "²", "µm", "°C", "ñ", "Å", "–", "½", "œ", "x"]
    for _ in range(300):
        text = "job;M1;c\n" + "".join(f"J;1;{word}\n" for word in rng.choices(words, k=rng.choice([1, 2, 9])))
        (tmp_path / "text").write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
        assert text_in(tmp_path / "text") == text


EXPORTS = {
    "erp": (
        [
            ["Open production orders"],
            ["Plant 2", None, "printed", datetime(2027, 2, 26, 16, 5)],
            [],
            ["Order No.", "Customer", "Order Qty", "Status", "Release", "Due date", "Line 1 (min)", "Line 2 (min)"],
            [4500101, "Müller; Söhne", 200, "open", datetime(2027, 3, 1, 6), date(2027, 3, 2), 1250.5, 900],
            [4500102, "Éclair", 50, "released", datetime(2027, 3, 2), date(2027, 3, 15), 450, None],
            [4500103, None, 75, "open", datetime(2027, 3, 14, 13, 30), date(2027, 3, 28), "=G6*2", 37.25],
            ["Total", None, "=SUM(C5:C7)", None, None, None, "=SUM(G5:G7)", "=SUM(H5:H7)"],
        ],
        {"E5:E7": "m/d/yy h:mm", "F5:F7": "mm-dd-yy", "G5:G8": "#,##0.00"},
        {
            "processing": [[1250.5, 900], [450, np.inf], [900, 37.25]],
            "release": [0, 1080, 19170],
            "due": [2520, 21240, 39900],
        },
    ),
    "durations": (
        [
            ["Auftrag", "Liefertermin", "Maschine", "Dauer", "Rüstzeit (min)"],
            ["A", datetime(2027, 3, 2), "Ofen 1, Ofen 2", timedelta(hours=26), 30],
            ["B", datetime(2027, 3, 13, 14), "Ofen 2", timedelta(minutes=90), None],
        ],
        {"B2:B3": "d. mmmm yyyy hh:mm", "D2:D3": "[h]:mm"},
        {"processing": [[26.5, 26.5], [np.inf, 1.5]], "release": [0, 0], "due": [18, 296]},
    ),
    "one_day": (
        [["Job", "Ready", "Due", "Weight", "Saw (h)"], ["a", time(7), time(15), 1.5, 2], ["b", None, time(9), 2, 0.25]],
        {"B2:B3": "h:mm", "C2:C3": "h:mm AM/PM"},
        {"processing": [[2], [0.25]], "release": [1, 0], "due": [9, 3], "weight": [1.5, 2]},
    ),
}
LOCALE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item></oor:items>"""


def saved_by_office(folder, files, target, locale="en-US"):
    (settings := folder / "profile" / "user").mkdir(parents=True, exist_ok=True)
    (settings / "registrymodifications.xcu").write_text(LOCALE.format(locale))
    command = ["soffice", f"-env:UserInstallation={settings.parent.as_uri()}", "--headless", "--convert-to", target]
    subprocess.run([*command, "--outdir", folder / "out", *files], check=True, capture_output=True)
    return [folder / "out" / f"{file.stem}.{target.split(':')[0]}" for file in files]


@needs_office
@pytest.mark.parametrize(
    ("locale", "target"),
    [
        *((locale, target) for locale in ("en-US", "de-DE") for target in ("xlsx", "ods")),
        ("en-US", "csv:Text - txt - csv (StarCalc):44,34,76"),
        ("de-DE", "csv:Text - txt - csv (StarCalc):59,34,1"),
    ],
)
def test_exports_read_the_same_in_every_format_and_locale(tmp_path, locale, target):
    files = [workbook(tmp_path / f"{name}.xlsx", rows, formats) for name, (rows, formats, _) in EXPORTS.items()]
    saved = saved_by_office(tmp_path, files, target, locale)
    for path, (*_, expected) in zip(saved, EXPORTS.values(), strict=True):
        found = umdr.read(path, clock="2027-03-01 06:00", time_zone="Europe/Berlin")
        assert {name: getattr(found, name).tolist() for name in expected} == expected
    assert umdr.read(saved[0]).notes["Customer"] == ("Müller; Söhne", "Éclair", "")
    if target.startswith("csv"):
        assert ("1.250,50" if locale == "de-DE" else "1,250.50") in text_in(saved[0])


@needs_office
@pytest.mark.parametrize("target", ["ods", "xls"])
def test_other_workbooks_keep_merged_cells_and_errors(tmp_path, target):
    rows = [["job", "due", "Saw (h)", "Mill (h)"], ["A", date(2027, 3, 2), 4, 4], ["B", None, 3, "=1/0"]]
    (path,) = saved_by_office(tmp_path, [workbook(tmp_path / "jobs.xlsx", rows, merged=["B2:B3"])], target)
    with pytest.raises(ValueError, match=r"row 3, column 'Mill \(h\)': '#DIV/0!'"):
        umdr.read(path, clock="2027-03-01")
    assert umdr.read(path, clock="2027-03-01", ignore="Mill").due.tolist() == [48, 48]


@needs_office
def test_an_ods_file_tells_its_hidden_rows_and_its_formulas_without_results(tmp_path):
    path = workbook(tmp_path / "jobs.xlsx", [["job", "Saw", "Mill"], ["A", 4, "=B2*2"], ["B", 3, 5]])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "ods", "--outdir", tmp_path, path], check=True)
    path, row = path.with_suffix(".ods"), "<table:table-row "
    rewritten(path, lambda xml: xml.replace(row, f'{row}table:visibility="collapse" '), "content.xml")
    with pytest.warns(UserWarning, match="hidden rows, such as row 2"):
        assert umdr.read(path).processing.tolist() == [[4, 8], [3, 5]]
    rewritten(path, lambda xml: re.sub(r'(table:formula="[^"]*").*?</text:p>', r"\1>", xml), "content.xml")
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="cell C2: the formula has no saved result"):
        umdr.read(path)
