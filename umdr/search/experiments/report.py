"""An experiment's tables and box plots."""

import re

import numpy as np

from umdr import plots
from umdr.files.writing import write_sheets
from umdr.search.experiments.comparing import Scores, compare, holm
from umdr.search.experiments.design import Plan
from umdr.support import Floats, replacing

Samples = dict[tuple[str, str], dict[str, Floats]]  # By set and criterion, each method's score for each seed.
Rows = list[tuple[str | float, ...]]

_ABOUT_TESTS = """Each is Wilcoxon's two-sided signed-rank test on n pairs of scores, and `better` is the method
that the ranks favour. A test over seeds pairs each seed's totals: it tells whether the lead on these instances outlasts
other random events and other runs of a search. A test over instances pairs each instance's mean over the seeds: it
tells whether these very policies would lead on other such instances.
"""
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": "$<$", ">": "$>$", "[": "{[}"} | {character: "\\" + character for character in "&%$#_{}"}


def comparisons(totals: Samples, by_instance: Samples, plan: Plan) -> Rows:
    """A header, and a row for each paired test."""
    rows: Rows = [("set", "criterion", "better", "worse", "p", "p (Holm)", "over", "n")]
    fixed = [name for name, method in plan.methods.items() if method.policy is not None]
    for (test, criterion), methods in totals.items():
        scores = {name: Scores(own, by_instance[test, criterion][name]) for name, own in methods.items()}
        firsts: dict[object, int] = {}
        originals = np.array([firsts.setdefault(case, k) for k, case in enumerate(plan.sets[test])])
        tested = list(compare(scores, fixed, originals))
        for own, corrected in zip(tested, holm([own.p for own in tested]).tolist(), strict=True):
            rows.append((test, criterion, own.better, own.worse, own.p, corrected, own.over, own.pairs))
    return rows


def _shown(cell: object) -> str:
    return f"{cell:.5g}" if isinstance(cell, float) else " ".join(str(cell).split())


def markdown(rows: Rows) -> str:
    """A table whose first row is its header."""
    lines = [[re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", _shown(cell)) for cell in row] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in [lines[0], ["---"] * len(rows[0]), *lines[1:]])


def latex(rows: Rows) -> str:
    """A `tabular` whose first row is its header."""
    escapes = str.maketrans(_LATEX)
    header, *body = (" & ".join(_shown(cell).translate(escapes) for cell in row) + r" \\" for row in rows)
    columns = "".join("l" if isinstance(cell, str) else "r" for cell in rows[-1])
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def write_report(totals: Samples, by_instance: Samples, plan: Plan) -> str:
    """Write the tables, box plots and report into the plan's folder, and return the Markdown."""
    seeds, folder, pictures = plan.seeds, plan.output, []
    summary: Rows = [("set", "criterion", "method", "runs", "min", "median", "max")]
    all_scores: Rows = [("set", "criterion", "method", "seed", "score")]
    for key, methods in totals.items():
        for name, scores in methods.items():
            summary.append((*key, name, len(scores), *map(float, (scores.min(), np.median(scores), scores.max()))))
            all_scores += [(*key, name, *own) for own in zip(seeds, scores.tolist(), strict=True)]
    tables = {"summary": summary, "comparisons": comparisons(totals, by_instance, plan)}
    for name, rows in (tables | {"scores": all_scores}).items():
        with replacing(folder / f"{name}.csv") as draft:
            write_sheets({name: rows}, draft)
    for number, ((name, criterion), methods) in enumerate(totals.items(), 1):
        finite = {method: own[np.isfinite(own)].tolist() for method, own in methods.items()}
        with replacing(folder / f"boxes-{number}.png") as draft:
            plots.boxes(finite, f"{criterion} on {name}").savefig(draft)
        pictures.append(f"![Box plots](boxes-{number}.png)\n")
    text = f"# Scores over {len(seeds):,} seed(s); lower is better\n\n{markdown(summary)}"
    if len(tables["comparisons"]) > 1:
        text += f"\n# Paired tests, corrected within each set and criterion\n\n{_ABOUT_TESTS}\n"
        text += markdown(tables["comparisons"])
    texts = {f"{name}.tex": latex(rows) for name, rows in tables.items()} | {"report.md": "\n".join([text, *pictures])}
    for name, content in texts.items():
        with replacing(folder / name) as draft:
            draft.write_text(content, "utf-8")
    return text
