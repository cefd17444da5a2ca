import pytest
from support.discovery import planted, random_records

import markovpat as mp
from markovpat.cli import motifs as command
from markovpat.cli.main import main


def run(capsys, *arguments):
    code = main(["motifs", *map(str, arguments)])
    output = capsys.readouterr()
    return code, [line.split("\t") for line in output.out.splitlines()], output.err


def fasta(path, records):
    path.write_text("".join(f">s{index}\n{record}\n" for index, record in enumerate(records)))
    return path


def test_the_files_and_the_summary_are_the_librarys_motifs(capsys, examples, tmp_path):
    code, rows, notes = run(capsys, examples / "crp.fa", "-w", "16-22", "-o", tmp_path / "new")
    motifs = mp.find_motifs(examples / "crp.fa", width=(16, 22))
    assert code == 0
    assert "18 sequences, both strands, background of order 0" in notes
    assert [row[1] for row in rows[1:]] == [motif.consensus for motif in motifs]
    assert [row[-1] for row in rows[1:]] == ["significant", "not significant", "not significant"]
    for written, motif in zip(mp.read_motifs(tmp_path / "new/motifs.meme"), motifs, strict=True):
        assert written.probabilities == pytest.approx(motif.probabilities, abs=1e-5)
        assert written.log10_evalue == pytest.approx(motif.log10_evalue, abs=0.03)
    sites = mp.Table.concatenate(motif.sites for motif in motifs)
    assert (tmp_path / "new/sites.tsv").read_bytes() == sites.tsv_header() + sites.tsv_rows()


def test_it_says_when_nothing_is_significant(capsys, tmp_path):
    _, _, notes = run(capsys, fasta(tmp_path / "chance.fa", random_records(10, 100)), "-n", 1)
    assert "No motif is significant" in notes


def test_known_motifs_name_what_is_found_against_a_control(capsys, examples, tmp_path):
    peaks = fasta(tmp_path / "peaks.fa", planted(random_records(40, 80), "GCCACCAGGGGGCGC")[0])
    control = fasta(tmp_path / "control.fa", random_records(40, 80, seed=1))
    known = examples / "jaspar-vertebrates.jaspar.gz"
    _, rows, _ = run(capsys, peaks, "-n", 1, "--known", known, "--control", control, "--prior", 0.5)
    assert rows[1][-2] == "significant"
    assert "CTCF" in rows[1][-1]


def test_sites_in_regions_have_genome_coordinates(capsys, tmp_path):
    records, starts = planted(random_records(20, 100), "TGACCGATTC")
    genome, regions = fasta(tmp_path / "genome.fa", ["".join(records)]), tmp_path / "peaks.bed"
    regions.write_text(
        "".join(f"s0\t{100 * n}\t{100 * n + 100}\t.\t0\t{'+-'[n % 2]}\n" for n in range(20))
    )
    run(capsys, genome, "--regions", regions, "-n", 1, "-o", tmp_path)
    rows = [line.split("\t") for line in (tmp_path / "sites.tsv").read_text().splitlines()[1:]]
    assert [int(row[2]) for row in rows] == [100 * n + start for n, start in starts.items()]
    assert len({row[4] for row in rows}) == 1


def test_a_failure_leaves_neither_file(capsys, examples, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(command, "write_motifs", fail)
    assert run(capsys, examples / "crp.fa", "-n", 1, "-o", tmp_path)[0] == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "code"),
    [("crp.fa", ["-w", 200], 1), ("lipocalin.fa", ["--palindromes", "yes"], 2)],
)
def test_a_mistake_is_one_line(capsys, examples, name, options, code):
    status, rows, notes = run(capsys, examples / name, *options)
    assert (status, rows, len(notes.splitlines())) == (code, [], 1)


def test_a_database_in_another_alphabet_is_refused_before_the_search(capsys, examples, monkeypatch):
    monkeypatch.setattr(command, "find_motifs", None)
    database = examples / "jaspar-vertebrates.jaspar.gz"
    assert main(["motifs", examples / "lipocalin.fa", "--known", database]) == 2
    assert "no protein motif" in capsys.readouterr().err
