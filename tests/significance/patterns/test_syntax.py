import pytest
from hypothesis import given
from hypothesis import strategies as st

from markovpat.errors import LimitError, PatternError, UsageError
from markovpat.sequences.alphabet import DNA, PROTEIN, RNA, as_alphabet
from markovpat.significance.patterns.pattern import Branch, Element
from markovpat.significance.patterns.syntax import parse_pattern


def branches(text, alphabet=DNA):
    return set(parse_pattern(text, alphabet).branches)


def test_classes_have_a_bit_for_each_code_and_gaps_stay_whole():
    expected = Branch((Element(1), Element(15, 15, 19), Element(5), Element(8, 2, 2)))
    assert branches("AN{15,19}RTT") == {expected}


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("gaattc", "GAATTC"),
        (" GAAUUC\n", "GAATTC"),
        ("G^AATTC", "GAATTC"),
        ("^GATC", "GATC"),
        ("G/AATTC", "GAATTC"),
        ("G^AATT_C", "GAATTC"),
        ("G↓AATTC", "GAATTC"),
        ("5'-GAATTC-3'", "GAATTC"),
        ("5´...GAATTC...3´", "GAATTC"),
        ("5' GAATTC 3'", "GAATTC"),
        ("GGTCTC(1/5)", "GGTCTC"),
        ("CCTCAGC (-5/-2)", "CCTCAGC"),
        ("(8/13)GACNNNNNNTGG(12/7)", "GACN{6}TGG"),
        ("CCAN9TGG", "CCANNNNNNNNNTGG"),
        ("GAA(N)4TTC", "GAANNNNTTC"),
        ("GAA....TTC", "GAANNNNTTC"),
        ("G-A-x(2,4)-T.", "GAN{2,4}T"),
        ("[AG]GGAGG", "RGGAGG"),
        ("[^A]{T}[RC]", "BVV"),
        ("RYKMSW", "[AG][CT][GT][AC][CG][AT]"),
        ("BDHV", "[CGT][AGT][ACT][ACG]"),
        ("GATC | CTAG, GATC", "CTAG|GATC"),
        ("GA(TC|A)C", "GATCC|GAAC"),
        ("(CAG){2,3}", "CAGCAG|CAGCAGCAG"),
        ("GAT?C", "GAT{0,1}C"),
        ("GN{,3}C", "GN{0,3}C"),
    ],
)
def test_notations_agree(text, plain):
    assert branches(text) == branches(plain)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("N-{P}-[ST]-{P}.", "N[^P][ST][^P]"),
        ("BZJ", "[DN][EQ][IL]"),
        ("C-x(2,4)-C", "CXX{1,3}C"),
        ("[FY](1,2)-K", "[FY]{1,2}K"),
        ("F-[GSTV]-P-R-L-[G>].", "F[GSTV]PRLG|F[GSTV]PRL>"),
        ("<M-x(0,1)-K", "<MX?K"),
    ],
)
def test_prosite_notation(text, plain):
    assert branches(text, PROTEIN) == branches(plain, PROTEIN)


def test_letters_of_the_alphabet_come_before_codes():
    assert parse_pattern("NXN", PROTEIN).informative_letters == 2
    assert branches("GAT", RNA) == branches("GAU", RNA)
    assert parse_pattern("01x{3}10", as_alphabet("01")).longest == 7


def test_a_palindrome_is_searched_once_on_both_strands():
    assert len(parse_pattern("GCCN{5}GGC", DNA).on_strands("both").branches) == 1
    assert set(parse_pattern("<AAR", DNA).on_strands("both").branches) == branches("<AAR|YTT>")


@pytest.mark.parametrize(
    ("text", "index", "cause"),
    [
        ("GAZTC", 2, "not a letter"),
        ("GA[TZ]C", 4, "not a letter"),
        ("GA[TC", 2, "never closed"),
        ("GA(TC", 2, "never closed"),
        ("GAT)C", 3, "closes nothing"),
        ("GAT]C", 3, "closes nothing"),
        ("GA[]C", 2, "no letter"),
        ("GA{N}C", 2, "no letter"),
        ("GAN{5,2}C", 3, "smaller first"),
        ("GAN{5,}C", 3, "upper bound"),
        ("GAN*C", 3, "upper bound"),
        ("{3}GA", 0, "must follow"),
        ("GA||TC", 3, "expected a letter"),
        ("GATC|", 5, "expected a letter"),
        ("", 0, "expected a letter"),
        ("GA TC", 2, "no spaces"),
        ("G<A", 1, "before every letter"),
        ("G>A", 2, "nothing may follow"),
        ("N{0,3}", 0, "at least one letter"),
    ],
)
def test_errors_point_at_the_character(text, index, cause):
    with pytest.raises(PatternError, match=cause) as caught:
        parse_pattern(text, DNA)
    assert caught.value.index == index


@pytest.mark.parametrize(
    "text",
    ["AN{5000}C", "AN{" + "9" * 5000 + "}", "(A|CC){40}", "(" * 500 + "A", "(A|C){12}N{100}"],
)
def test_huge_patterns_are_refused(text):
    with pytest.raises(LimitError):
        parse_pattern(text, DNA)


def test_mismatches_that_match_everywhere_are_refused():
    with pytest.raises(UsageError, match="everywhere"):
        parse_pattern("ANNC", DNA, mismatches=2)


@given(st.text("ACN[]{}()<>|,.-^/?012 '²", max_size=12))
def test_any_text_is_parsed_or_refused(text):
    try:
        assert parse_pattern(text, DNA).shortest > 0
    except UsageError as error:
        assert str(error)
