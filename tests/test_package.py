import ast
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import markovpat as mp

PACKAGE = Path(mp.__file__).parent


def test_type_checkers_see_the_names_that_load_lazily():
    tree = ast.parse((PACKAGE / "__init__.py").read_text())
    typed = {
        alias.asname: node.module.removeprefix("markovpat.")
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("markovpat.")
        for alias in node.names
    }
    assert typed == mp._HOMES


def test_every_public_name_loads_and_is_documented():
    assert [name for name in mp.__all__ if not getattr(mp, name).__doc__] == []
    with pytest.raises(AttributeError, match="no attribute 'word_tabel'"):
        _ = mp.word_tabel


def test_every_kernel_has_a_stub():
    kernels = PACKAGE.rglob("*.pyx")
    assert [path.name for path in kernels if not path.with_suffix(".pyi").exists()] == []


def test_an_uncompiled_tree_says_what_to_do(tmp_path):
    (tmp_path / "markovpat").mkdir()
    shutil.copy(PACKAGE / "__init__.py", tmp_path / "markovpat")
    # Without site-packages, so that an editable install cannot supply what is missing.
    command = [sys.executable, "-S", "-c", "import markovpat"]
    job = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "not compiled; run 'pip install .'" in job.stderr
