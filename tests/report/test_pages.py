import html
import json
import re
import shlex
import shutil
import subprocess
import sys
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import markovpat as mp
from markovpat.cli.main import main
from markovpat.report import write_report

matplotlib = pytest.importorskip("matplotlib")

AWKWARD = r"""<script>alert("x")</script>&amp;$\no{$序'"""
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

COMMANDS = {
    "words": ["-k", "6"],
    "patterns": ["--patterns", "patterns.tsv"],
    "stability": ["-k", "4", "--orders", "0-1", "--top", "5", "--replicates", "10"],
    "motifs": ["-w", "12", "-n", "1", "-o", "motifs"],
}
PICTURES = {"words": 2, "patterns": 2, "stability": 1, "motifs": 4}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each command's report on sequences with a planted site, named as awkwardly as can be."""
    folder = tmp_path_factory.mktemp("reports")
    random = np.random.default_rng(0)
    with (folder / "a&b c.fa").open("w", encoding="utf-8") as file:
        for index in range(12):
            left, right = ("".join(random.choice(list("ACGT"), n)) for n in (5 * index, 60))
            print(f">{AWKWARD}{index}\n{left}TTGACCGGATCA{right}", file=file)
    (folder / "patterns.tsv").write_text(f"{AWKWARD}\tGACCGG\nDam\tGATC\n", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, options in COMMANDS.items():
            assert main([name, "a&b c.fa", *options, "--report", f"{name}.html"]) == 0
    return folder


def source(folder, name):
    return (folder / f"{name}.html").read_text(encoding="utf-8")


def text_of(page):
    return html.unescape(re.sub("<[^>]*>", "", page[page.index("<header>") :]))


def picture_texts(page):
    images = re.findall('src="data:image/svg\\+xml;base64,([^"]*)"', page)
    return ["".join(ElementTree.fromstring(b64decode(image)).itertext()) for image in images]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_report_has_its_parts_and_needs_nothing_else(folder, name):
    page = source(folder, name)
    for heading in ("What was found", "How sure we are", "How to reproduce it"):
        assert f"<h2>{heading}</h2>" in page
    assert len(picture_texts(page)) == PICTURES[name]
    assert not re.search(r'<script|<link|href=|url\(|src="(?!data:)', page)


@pytest.mark.parametrize("name", ["patterns", "motifs"])
def test_names_stay_text_in_the_page_and_its_pictures(folder, name):
    page = source(folder, name)
    assert AWKWARD in text_of(page)
    assert any(AWKWARD[:20] in text for text in picture_texts(page))


def test_the_stated_command_gives_the_same_page(folder, monkeypatch):
    page = source(folder, "words")
    command = shlex.split(html.unescape(re.search("<pre>(.*)</pre>", page)[1]))
    monkeypatch.chdir(folder)
    Path("words.html").unlink()
    with matplotlib.rc_context({"axes.facecolor": "black", "text.usetex": True}):
        assert main(command[1:]) == 0
    assert source(folder, "words") == page


def test_the_headline_states_the_first_word(folder):
    first = mp.word_table(folder / "a&b c.fa", 6)[0]
    claim = f"over-represented word listed is {first.word}, with a count of {first.observed} "
    assert claim in text_of(source(folder, "words"))


def written(result, tmp_path):
    write_report(result, tmp_path / "report.html")
    return text_of(source(tmp_path, "report"))


def test_a_report_says_when_nothing_is_significant(tmp_path):
    model = mp.MarkovModel([[0.25] * 4], alphabet="dna")
    text = written(mp.word_table(model.simulate(5000), 3, model=model), tmp_path)
    assert "No word listed departs significantly" in text
    assert "no estimation error" in text
    assert "Not significant" in written([mp.Motif([[0.25] * 4], log10_evalue=1.0)], tmp_path)


def test_a_report_warns_of_too_little_training_data(tmp_path):
    table = mp.word_table(["ACGTTGCAAGGCTTAC"], 4, 2, train=["ACGACGACTACGAACG"])
    text = written(table, tmp_path)
    assert "order is too high" in text
    assert "rules out" in text


def test_empty_results_make_a_page(folder, tmp_path):
    assert "No motif was found" in written([], tmp_path)
    assert "No word is listed" in written(mp.word_table(folder / "a&b c.fa", 3)[:0], tmp_path)


def test_other_tables_are_refused(tmp_path):
    with pytest.raises(mp.UsageError, match="a report needs"):
        written(mp.Table({"order": [1]}), tmp_path)


@pytest.mark.parametrize("name", COMMANDS)
def test_without_the_extra_the_refusal_comes_before_any_work(tmp_path, monkeypatch, capsys, name):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.chdir(tmp_path)
    for unreadable in ("genome.fa", "patterns.tsv"):
        Path(unreadable).write_bytes(b"\0\1\2")
    assert main([name, "genome.fa", *COMMANDS[name], "--report", "report.html"]) == 2
    assert "pip install matplotlib logomaker" in capsys.readouterr().err


# A report runs no script of its own, so this one measures it from a page that frames it.
MEASURE = """
<script>
onload = () => document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")]
  .map(({contentDocument: page, width}) => {
    page.querySelectorAll("details").forEach(details => details.open = true);
    return {
      overflow: Math.max(0, page.documentElement.scrollWidth - width),
      pictures: [...page.images].filter(image => image.naturalWidth && image.width > 200).length,
      scripts: page.scripts.length,
    };
  }));
</script>
"""


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
def test_pages_render_within_wide_and_narrow_screens(folder, tmp_path):
    views = [(name, width) for name in COMMANDS for width in (340, 1280)]
    frames = (f'<iframe src="{name}.html" width="{width}"></iframe>' for name, width in views)
    (folder / "frames.html").write_text(MEASURE + "".join(frames))
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path}"]
    command = [CHROMIUM, *options, "--dump-dom", (folder / "frames.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert json.loads(re.search("<body>(.*)</body>", shown)[1]) == [
        {"overflow": 0, "pictures": PICTURES[name], "scripts": 0} for name, _ in views
    ]


def test_motifs_without_evalues_get_no_verdict(tmp_path):
    write_report(mp.Motif(np.eye(4)), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "Logo of ACGT" in page
    assert "significant" not in page


def test_an_enrichment_table_is_described_as_motifs(examples, tmp_path):
    table = mp.motif_enrichment(mp.Motif(np.eye(4)), examples / "crp.fa", pvalue=0.01)
    write_report(table, tmp_path / "page.html")
    assert "Motif enrichment" in (tmp_path / "page.html").read_text()
