import pytest

from markovpat.cli.main import main


@pytest.fixture
def fasta(tmp_path):
    path = tmp_path / "plasmids.fa"
    path.write_text(">one\nTTCAAGGTCTCAAGAGACCAGAA\n>two\nACGAATTCGT\n")
    return str(path)


def rows(text):
    return [line.split("\t") for line in text.splitlines()]


def test_rows_follow_the_command_line(fasta, tmp_path, capsys):
    (listed := tmp_path / "sites.csv").write_text("EcoRI,G^AATTC\n")
    assert main(["patterns", fasta, "-p", "caa", "--patterns", str(listed), "-p", "GN{2}T"]) == 0
    output = capsys.readouterr()
    assert [row[:4] for row in rows(output.out)] == [
        ["pattern", "name", "order", "observed"],
        ["CAA", "", "0", "2"],
        ["G^AATTC", "EcoRI", "0", "1"],
        ["GN{2}T", "", "0", "2"],
    ]
    assert "order 0" in output.err


def test_sites_are_bed_and_split_at_the_origin(fasta, tmp_path):
    bed = tmp_path / "sites.bed"
    options = ["--strands", "both", "--circular", "--sites", str(bed)]
    assert main(["patterns", fasta, "-p", "GGTCTC(1/5)", "-p", "GAATTC", *options]) == 0
    assert rows(bed.read_text()) == [
        ["one", "5", "11", "GGTCTC(1/5)", "0", "+"],
        ["one", "13", "19", "GGTCTC(1/5)", "0", "-"],
        ["one", "20", "23", "GAATTC", "0", "+"],
        ["one", "0", "3", "GAATTC", "0", "+"],
        ["two", "2", "8", "GAATTC", "0", "+"],
    ]


def test_sites_in_regions_have_genome_coordinates(fasta, tmp_path):
    (regions := tmp_path / "regions.bed").write_text("one\t3\t12\tr\t0\t-\n")
    bed = tmp_path / "sites.bed"
    options = ["--regions", str(regions), "--sites", str(bed)]
    assert main(["patterns", fasta, "-p", "GAGACC", *options]) == 0
    assert rows(bed.read_text()) == [["one", "5", "11", "GAGACC", "0", "-"]]


@pytest.mark.parametrize(
    ("options", "message"), [([], "give a pattern"), (["-p", "GAZTC"], "GAZTC\n    ^")]
)
def test_usage_mistakes_exit_with_2(fasta, options, message, capsys):
    assert main(["patterns", fasta, *options]) == 2
    assert message in capsys.readouterr().err
