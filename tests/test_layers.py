import ast
import re
from collections import Counter

from tests.helpers import ROOT

PACKAGE = ROOT / "umdr"
LAYERS = [
    {"cli"},
    {"jobshop"},
    {"search"},
    {"envs"},
    {"policies"},
    {"solver"},
    {"engine"},
    {"expressions"},
    {"files", "plots"},
    {"problem"},
    {"jit"},
    {"support"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
TREES = {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}


def imported(tree):
    """The dotted name of all that is imported, late and for type checkers too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom | ast.Import):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{prefix}{alias.name}" for alias in node.names)


def outside(*folders):
    return [(file, tree) for file, tree in TREES.items() if not file.startswith(folders)]


def test_imports_point_down_the_layers():
    assert {file.split("/")[0] for file in TREES if "/" in file} == set(DEPTH)
    upward = [
        (file, name)
        for file, tree in TREES.items()
        for name in imported(tree)
        # The package's own names are the top.
        if name.split(".")[0] == "umdr"
        and DEPTH.get("".join(name.split(".")[1:2]), 0) < DEPTH.get(file.split("/")[0], 0)
    ]
    assert upward == [("envs/jobshop.py", "umdr.jobshop.environment.DynamicJobShopEnv")]  # Only a public name.


def test_the_manual_lists_the_layers_in_this_order():
    section = (ROOT / "docs/architecture.md").read_text("utf-8").split("## Layers")[1].split("##")[0]
    assert [set(re.findall(r"\w+", names)) for names in re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)] == LAYERS


def test_the_engines_records_stay_in_the_engine_and_the_solver():
    others = outside("engine/", "solver/")
    offered = list(imported(TREES["engine/__init__.py"]))
    inner = tuple(f"umdr.engine.{name}." for name in ("state", "timing", "packing", "events", "machines", "scoring"))
    assert [name for name in offered if name.startswith(inner)] == []
    names = {name for _, tree in others for name in imported(tree) if name.startswith("umdr.engine.")}
    assert {name.split(".")[2] for name in names} <= {"randomness", *(name.split(".")[-1] for name in offered)}
    assert [file for file, tree in others for node in ast.walk(tree) if getattr(node, "attr", None) == "shops"] == []


def test_only_jit_imports_numba():
    names = [(file, name.split(".")[0]) for file, tree in outside("jit/") for name in imported(tree)]
    assert [file for file, name in names if name in ("numba", "llvmlite")] == []


def test_gp_knows_nothing_of_scheduling():
    allowed = ("umdr.search.gp", "umdr.expressions", "umdr.support", "umdr.jit")
    names = [name for file, tree in TREES.items() if file.startswith("search/gp/") for name in imported(tree)]
    assert [name for name in names if name.startswith("umdr") and not name.startswith(allowed)] == []


def test_no_two_files_share_a_name():
    counts = Counter(file.split("/")[-1] for file in TREES)
    assert [name for name, count in counts.items() if count > 1] == ["__init__.py"]


def test_no_public_signature_has_any():
    """Ruff sees only a bare `Any`. This also finds one inside another type."""
    found = [
        (file, node.name)
        for file, tree in outside("jit/")
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and (node.name.startswith("__") or not node.name.startswith("_"))
        if re.search(r"\bAny\b", ast.unparse(node.args) + ast.unparse(node.returns or ast.Constant(None)))
    ]
    assert found == []
