import io
import sys
from dataclasses import replace

import pytest
from support import plain_scanning as plain

import markovpat as mp
from markovpat.cli.main import main

SEQUENCES = b'>one;"1"\nAAGCTGGTGGAA\n>two\nCCACCAGC\n'


@pytest.fixture
def scan(tmp_path, capsys):
    chi = replace(plain.word_motif("GCTGGTGG", 'Chi;"x"'), description="a=b")
    mp.write_motifs([chi, plain.word_motif("TTTTTTTT", "polyT")], tmp_path / "motifs.jaspar")
    (tmp_path / "input.fa").write_bytes(SEQUENCES)

    def run(*options, source=tmp_path / "input.fa", status=0):
        assert main(["scan", tmp_path / "motifs.jaspar", source, *options]) == status
        output = capsys.readouterr()
        return output.err if status else [line.split("\t") for line in output.out.splitlines()]

    return run


@pytest.mark.parametrize("qvalues", [False, True])
def test_tsv_is_the_library_table(scan, tmp_path, qvalues):
    scan("-o", tmp_path / "command.tsv", *["--qvalues"] * qvalues)
    hits = mp.scan(tmp_path / "motifs.jaspar", tmp_path / "input.fa", qvalues=qvalues)
    hits.write(tmp_path / "library.tsv")
    assert len(hits) == 2
    assert (tmp_path / "command.tsv").read_bytes() == (tmp_path / "library.tsv").read_bytes()


def test_bed_is_half_open_with_integer_scores(scan):
    assert scan("--format", "bed", "--background", "uniform") == [
        ['one;"1"', "2", "10", 'Chi;"x"', "48", "+"],
        ["two", "0", "8", 'Chi;"x"', "48", "-"],
    ]


def test_gff3_counts_from_one_and_escapes_names(scan):
    header, first, second = scan("--format", "gff3", "--background", "uniform")
    assert header == ["##gff-version 3"]
    assert first[:8] == [
        "one%3B%221%22",
        "markovpat",
        "nucleotide_motif",
        "3",
        "10",
        "14.08",
        "+",
        ".",
    ]
    assert second[8:] == ['Name=Chi%3B"x";Alias=a%3Db;pvalue=1.52588e-05;match=GCTGGTGG']


def test_the_suffix_chooses_the_format(scan, tmp_path):
    scan("-o", tmp_path / "hits.gff", "--qvalues")
    assert (tmp_path / "hits.gff").read_text().count(";qvalue=") == 2


def test_standard_input_gets_its_own_background(scan, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SEQUENCES)))
    assert scan(source="-") == scan() != scan("--background", "uniform")


def test_a_discovered_motif_is_selected_by_its_known_match(tmp_path, capsys):
    found = replace(plain.word_motif("GCTGGTGG", "motif-1"), description="MA0001.1/Chi")
    mp.write_motifs([found, plain.word_motif("AAGCTGGT", "motif-2")], tmp_path / "motifs.meme")
    (tmp_path / "input.fa").write_bytes(SEQUENCES)
    assert main(["scan", tmp_path / "motifs.meme", tmp_path / "input.fa", "--motif", "chi"]) == 0
    hits = capsys.readouterr().out.splitlines()[1:]
    assert [hit.split("\t")[0] for hit in hits] == ["motif-1", "motif-1"]


def test_a_name_may_lack_its_version_and_a_slip_gets_a_hint(examples, capsys):
    command = ["scan", examples / "jaspar-vertebrates.jaspar.gz", examples / "crp.fa", "--motif"]
    assert main([*command, "MA0139", "--pvalue", "0.01"]) == 0
    assert {line[:8] for line in capsys.readouterr().out.splitlines()[1:]} == {"MA0139.2"}
    assert main([*command, "MA0139", "--pvalue", "1e-8"]) == 0
    assert "No site has a p-value of 1e-08 or less" in capsys.readouterr().err
    assert main([*command, "CTCFF"]) == 2
    assert "did you mean CTCF" in capsys.readouterr().err


def test_no_hits_leave_a_header(scan):
    assert scan("--motif", "POLYT") == [
        ["motif", "sequence", "start", "end", "strand", "score", "pvalue", "match"]
    ]


@pytest.mark.parametrize("terminal", [False, True])
def test_enrichment_counts_every_hit(scan, tmp_path, monkeypatch, terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    (tmp_path / "many.fa").write_text(">a\n" + "T" * 40_007)
    options = "--background", "uniform", "--enrichment", tmp_path / "enrichment.tsv"
    assert len(scan(*options, source=tmp_path / "many.fa")) < (200 if terminal else 50_000)
    rows = [line.split("\t") for line in (tmp_path / "enrichment.tsv").read_text().splitlines()]
    assert [row[1] for row in rows] == ["observed", "0", "40000"]


def test_mistakes_get_one_line(scan):
    assert "no motif is named 'CTCF'" in scan("--motif", "CTCF", status=2)
    assert "no column for q-values" in scan("--format", "bed", "--qvalues", status=2)
    assert "missing.bg" in scan("--background", "missing.bg", status=1)
