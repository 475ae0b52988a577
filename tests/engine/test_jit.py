import shutil

import pytest

from tests.helpers import ROOT, python

_USE = "from umdr.engine.caller import answer; print(answer())"
_CALLEE = "from umdr.engine.jit import inline\n@inline\ndef part():\n    return {}\n"
_CALLER = """
from umdr.engine.callee import part
from umdr.engine.jit import kernel
@kernel
def answer():
    return part()
"""


@pytest.fixture
def engine(tmp_path):
    shutil.copytree(ROOT / "umdr", tmp_path / "umdr", ignore=shutil.ignore_patterns("__pycache__"))
    folder = tmp_path / "umdr" / "engine"
    (folder / "callee.py").write_text(_CALLEE.format(1))
    (folder / "caller.py").write_text(_CALLER)
    return folder


def test_compiles_once_aloud_and_again_when_a_callee_changes(engine, tmp_path):
    first, second = (python("-c", _USE, cwd=tmp_path) for _ in range(2))
    assert (first.stdout, second.stdout) == ("1\n", "1\n")
    assert "compiling" in first.stderr
    assert not second.stderr
    (engine / "callee.py").write_text(_CALLEE.format(22))
    assert python("-c", _USE, cwd=tmp_path).stdout == "22\n"


def test_works_with_no_writable_cache_folder(engine, tmp_path):
    blocker = engine / "__pycache__"
    blocker.touch()  # A file in the folder's place stops root too.
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocker / "below"))
    assert python("-c", _USE, cwd=tmp_path, **nowhere).stdout == "1\n"


def test_importing_umdr_leaves_numba_for_later():
    assert python("-c", "import sys, umdr; print('numba' in sys.modules)").stdout == "False\n"
