"""An experiment's statistics, tables and box plots."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from umdr import plots
from umdr.files.documents import replacing
from umdr.files.writing import write_sheets
from umdr.problem.arguments import Floats

Samples = dict[tuple[str, str], dict[str, Floats]]  # By set and criterion, each method's score for each seed.
Rows = list[tuple[Any, ...]]

_MOST_COMPARED = 40  # Pairs grow with the square of the methods.
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "[": "{[}",
}


def holm(p_values: Sequence[float]) -> Floats:
    """Holm's correction for making all these comparisons."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def p_value(one: Floats, other: Floats) -> float | None:
    """Two-sided, by Mann and Whitney. A method whose seeds all agree is one value, for a signed-rank test."""
    from scipy import stats

    varies = [len(np.unique(own)) > 1 for own in (one, other)]
    if all(varies):
        return float(stats.mannwhitneyu(one, other).pvalue)
    return float(stats.wilcoxon(one.clip(max=1e300) - other.clip(max=1e300)).pvalue) if any(varies) else None


def summary(samples: Samples) -> Rows:
    rows = [
        (*key, name, len(own), *(float(f(own)) for f in (np.min, np.median, np.max)))
        for key, methods in samples.items()
        for name, own in methods.items()
    ]
    return [("set", "criterion", "method", "runs", "min", "median", "max"), *rows]


def comparisons(samples: Samples) -> Rows:
    """Each pair of methods with the better median first, or with many methods, the best against the rest."""
    rows: Rows = []
    for key, methods in samples.items():
        ranked = sorted(methods, key=lambda name: np.median(methods[name]))
        pairs = list(itertools.combinations(ranked, 2))[: None if len(ranked) <= _MOST_COMPARED else len(ranked) - 1]
        tested = {pair: p for pair in pairs if (p := p_value(methods[pair[0]], methods[pair[1]])) is not None}
        corrected = holm(list(tested.values())).tolist()
        rows += [(*key, *pair, p, own) for (pair, p), own in zip(tested.items(), corrected, strict=True)]
    return [("set", "criterion", "better", "worse", "p", "p (Holm)"), *rows]


def _shown(cell: Any) -> str:
    return f"{cell:.5g}" if isinstance(cell, float) else " ".join(str(cell).split())


def markdown(rows: Rows) -> str:
    lines = [[re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", _shown(cell)) for cell in row] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in [lines[0], ["---"] * len(rows[0]), *lines[1:]])


def latex(rows: Rows) -> str:
    def escaped(cell: Any) -> str:
        return re.sub(r"[\\~^<>\[&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), _shown(cell))

    header, *body = (" & ".join(map(escaped, row)) + r" \\" for row in rows)
    columns = "".join("l" if isinstance(cell, str) else "r" for cell in rows[-1])
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}", ""]
    )


def write_report(samples: Samples, seeds: Sequence[int], folder: Path) -> str:
    """Returns the Markdown."""
    tables, pictures = {"summary": summary(samples), "comparisons": comparisons(samples)}, []
    every = [
        (*key, name, *own)
        for key, methods in samples.items()
        for name, scores in methods.items()
        for own in zip(seeds, scores.tolist(), strict=True)
    ]
    for name, rows in {**tables, "scores": [("set", "criterion", "method", "seed", "score"), *every]}.items():
        with replacing(folder / f"{name}.csv") as draft:
            write_sheets({name: rows}, draft)
    for number, ((name, criterion), methods) in enumerate(samples.items(), 1):
        with replacing(folder / f"boxes-{number}.png") as draft:
            plots.boxes(
                {method: own[np.isfinite(own)].tolist() for method, own in methods.items()}, f"{criterion} on {name}"
            ).savefig(draft)
        pictures.append(f"![Box plots](boxes-{number}.png)\n")
    text = f"# Scores over {len(seeds):,} seed(s); lower is better\n\n{markdown(tables['summary'])}"
    if len(tables["comparisons"]) > 1:
        text += f"\n# Rank tests, corrected within each set and criterion\n\n{markdown(tables['comparisons'])}"
    for name, content in {
        "report.md": "\n".join([text, *pictures]),
        **{f"{name}.tex": latex(rows) for name, rows in tables.items()},
    }.items():
        with replacing(folder / name) as draft:
            draft.write_text(content, "utf-8")
    return text
