"""The ```python and ```sh blocks of each page run in order, in a folder that holds examples/."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^( *)```(python|sh)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# These install, test or measure the project, and would start this very test again.
SETUP = r"python3 -m venv|\. \.venv/|pip install|pytest|python -m benchmarks|\.?ci/"
NOT_RUN = re.compile(rf"(^|(?<=&& ))({SETUP})[^&\n]*", re.MULTILINE)


def blocks(page):
    """Each block's language and code, padded so that errors give the page's line numbers."""
    text = page.read_text("utf-8")
    for match in BLOCK.finditer(text):
        indent, language, code = match.groups()
        padding = "\n" * text.count("\n", 0, match.start(3))
        yield language, padding + re.sub(f"(?m)^{indent}", "", code)


@pytest.mark.skipif(os.name != "posix", reason="the examples are written for a POSIX shell")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(blocks(page))], ids=lambda p: p.name
)
def test_examples_run(page, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    namespace = {"__name__": "__main__"}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page, "exec"), namespace)
        else:
            command = ["bash", "-e", "-c", NOT_RUN.sub("true ", code), page]
            subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
