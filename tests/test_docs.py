"""The ```python and ```sh blocks of each page run in order, in a folder that holds examples/.

Links must lead somewhere, and the reference must name everything public.
"""

import argparse
import inspect
import os
import re
import shutil
import subprocess
import sysconfig
from importlib import import_module
from pathlib import Path

import pytest

import markovpat as mp
from markovpat import report
from markovpat.cli.main import COMMANDS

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


def anchors(page):
    """The names by which GitHub links to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[.*?\]\((docs/.*?)\)", PAGES[0].read_text("utf-8"))
    assert sorted(ROOT / path for path in listed) == PAGES[1:]


def reference_entry(name):
    """The words in code on a name's row of the reference, and in the shared options it has."""
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    section = text.split("## Library")[not name.startswith("markovpat ")]
    row = re.search(rf"(?m)^\| \[`{name.removeprefix('markovpat ')}`.*", section)[0]
    prose = re.sub(r"`.*?`|\(.*?\)", "", row).lower() + " everywhere"
    shared = re.findall(r"(?m)^\| \[?([A-Z][\w ]*\w)(.*)", section)
    groups = [options for group, options in shared if group.lower() in prose]
    return set(re.findall(r"[\w-]+", " ".join(re.findall("`(.*?)`", " ".join([row, *groups])))))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_option_of_a_command(command):
    parser = argparse.ArgumentParser()
    import_module(f"markovpat.cli.{command}").configure(parser)
    options = {option for action in parser._actions for option in action.option_strings}
    assert options - reference_entry(f"markovpat {command}") == set()


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in [*mp.__all__, *report.__all__] if f"`{name}`" not in text] == []


@pytest.mark.parametrize("name", [name for name in mp.__all__ if name.islower()])
def test_the_reference_has_every_parameter_of_a_function(name):
    parameters = inspect.signature(getattr(mp, name)).parameters.values()
    names = {each.name for each in parameters if each.kind != each.VAR_KEYWORD}
    assert names - reference_entry(name) == set()
