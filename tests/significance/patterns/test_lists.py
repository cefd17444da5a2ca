import gzip

import pytest

from markovpat.errors import FormatError
from markovpat.sequences.alphabet import DNA, PROTEIN
from markovpat.significance.patterns.lists import named_patterns

SITES = [("EcoRI", "G^AATTC"), ("Box", "TTGACAN{15,19}TATAAT")]


@pytest.fixture
def read(tmp_path):
    def read(content, alphabet=DNA):
        path = tmp_path / "patterns.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(name, pattern.text) for name, pattern in named_patterns(path, alphabet)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        "EcoRI\tG^AATTC\nBox\tTTGACAN{15,19}TATAAT\n",
        "EcoRI   G^AATTC\n\n  Box TTGACAN{15,19}TATAAT  ",
        "G^AATTC\tEcoRI\nTTGACAN{15,19}TATAAT\tBox\n",
        '\ufeffname,pattern\r\nEcoRI,G^AATTC\r\nBox,"TTGACAN{15,19}TATAAT"\r\n,\r\n',
        "EcoRI, G^AATTC\nBox, TTGACAN{15,19}TATAAT\n",
        "Mine;;\nNotes;Recognition site;Enzyme\ncut;G^AATTC;EcoRI\n;TTGACAN{15,19}TATAAT;Box",
        "# sites\nEcoRI\tG^AATTC\tfrom E. coli, strain R\nBox\tTTGACAN{15,19}TATAAT\t\n",
        ">EcoRI an enzyme\nG^AATTC\n>Box\nTTGACAN{15,19}\nTATAAT\n",
        gzip.compress(b"EcoRI G^AATTC\rBox TTGACAN{15,19}TATAAT\r"),
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == SITES


@pytest.mark.parametrize("header", ["", "name,pattern\n"])
def test_a_quoted_name_may_hold_a_line_break(read, header):
    content = header + '"dam\nGATC",GAATTC\n"a ""box""",TATAAT\n'
    assert read(content) == [("dam GATC", "GAATTC"), ('a "box"', "TATAAT")]
    with pytest.raises(FormatError, match=f"line {4 + bool(header)}"):
        read(content + "bad,GZ\n")


def test_rows_are_split_as_their_header_is(read):
    assert read("name,site\nR&amp;D\tone,GATC\n") == [("R&amp;D one", "GATC")]
    assert read("notes\tsite\tname\n\tGATC\tdam\n") == [("dam", "GATC")]


@pytest.mark.parametrize("line", ['"i', '"GATC', 'dam,"GATC'])
def test_an_unclosed_quote_is_refused(read, line):
    with pytest.raises(FormatError, match="line 2"):
        read(f"CTAG\n{line}\n")


def test_lines_that_only_look_filled_are_skipped(read):
    assert read('# a "note\n""\n\f\n"GATC"\n') == [("", "GATC")]


def test_names_are_optional(read):
    lines = "GATC\nChi site GCTGGTGG\nGGTCTC (1/5)\nGATC | CTAG\n"
    expected = [("", "GATC"), ("Chi site", "GCTGGTGG"), ("", "GGTCTC (1/5)"), ("", "GATC | CTAG")]
    assert read(lines) == expected


def test_names_that_could_be_patterns_stay_names(read):
    assert (
        read("dam GATC\nm1 CTAG\n")
        == read("GATC dam\nCTAG m1\n")
        == [("dam", "GATC"), ("m1", "CTAG")]
    )
    assert read("site\tGATC\n") == [("site", "GATC")]
    assert read("PS00016 R-G-D.\n", PROTEIN) == [("PS00016", "R-G-D.")]


def test_prosite_records_are_joined(read):
    content = (
        "ID   FIRST; PATTERN.\nAC   PS1;\nPA   C-x(2,4)-C-\nPA   x(3)-H.\n//\n"
        "ID   PROFILE; MATRIX.\nMA   /M: SY='C';\n//\nID   LAST; PATTERN.\nPA   R-G-D.\n//\n"
    )
    assert read(content, PROTEIN) == [("FIRST", "C-x(2,4)-C-x(3)-H."), ("LAST", "R-G-D.")]


def test_a_mistake_names_the_line_and_the_character(read):
    with pytest.raises(FormatError, match=r"patterns.txt, line 3: pattern, character 3: 'Z'"):
        read("EcoRI GAATTC\n\nBamHI GGZTCC\n")


def test_an_empty_file_is_refused(read):
    with pytest.raises(FormatError, match="no patterns"):
        read("# nothing yet\nname\tpattern\n")


def test_the_example_sites_parse(examples):
    sites = dict(named_patterns(examples / "restriction-sites.tsv", DNA))
    assert (sites["EcoRI"].text, sites["BcgI"].longest) == ("G^AATTC", 12)
