import csv
import io
import math
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markovpat.table import Labels, Log10, Table


def written(column):
    return bytes(Table({"value": column}).tsv_rows()).decode().split("\n")[:-1]


def format_plainly(value):
    if math.isnan(value):
        return "NaN"
    value += 0.0  # A negative zero loses its sign.
    return f"{value:.1f}" if 1e4 <= abs(value) < 1e15 else f"{value:.6}"


def assert_written_as_python_does(values):
    assert written(values) == [format_plainly(value) for value in values.tolist()]


def test_floats_of_every_bit_pattern_match_python():
    bits = np.random.default_rng(0).integers(0, 2**64, 100_000, dtype=np.uint64)
    assert_written_as_python_does(bits.view(np.float64))


def test_floats_of_everyday_sizes_match_python():
    random = np.random.default_rng(1)
    assert_written_as_python_does(
        random.normal(size=200_000) * 10 ** random.uniform(-7, 17, 200_000)
    )


def test_floats_beside_rounding_ties_match_python():
    random = np.random.default_rng(2)
    digits, exponents = random.integers(10**5, 10**6, 20_000), random.integers(-15, 3, 20_000)
    ties = np.array([float(f"{d}.5e{e}") for d, e in zip(digits, exponents, strict=True)])
    assert_written_as_python_does(np.r_[ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)])


def test_floats_beside_powers_of_ten_match_python():
    leads = ["1", "9.999994", "9.999995", "9.999996", "1.5", "1.00001"]
    edges = np.array([float(f"{lead}e{power}") for lead in leads for power in range(-324, 309)])
    special = [0.0, -0.0, np.nan, np.inf, -np.inf]
    assert_written_as_python_does(np.r_[edges, -edges, np.nextafter(edges, 0), special])


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.uint64])
def test_integers_match_python(dtype):
    limits = np.iinfo(dtype)
    near_powers = [sign * 10**n + step for n in range(20) for step in (-1, 0) for sign in (-1, 1)]
    values = [v for v in [limits.min, limits.max, *near_powers] if limits.min <= v <= limits.max]
    assert written(np.array(values, dtype)) == [str(value) for value in values]


def test_logarithms_are_written_as_their_powers():
    logarithms = np.r_[np.random.default_rng(3).uniform(-12, 3, 50_000), np.arange(-300.0, 4)]
    assert written(Log10(logarithms)) == [f"{10**value:.6}" for value in logarithms.tolist()]


def test_logarithms_past_the_range_of_floats_keep_six_digits():
    logarithms = np.random.default_rng(4).uniform(-200_000, 200_000, 1000)
    powers = [Decimal(f"{10 ** Decimal(value):.5e}") for value in logarithms.tolist()]
    assert [Decimal(text) for text in written(Log10(logarithms))] == powers


def test_logarithms_at_the_edges():
    logarithms = [math.log10(3.4) - 2708, -1e-300, -0.0, -np.inf, np.inf, np.nan, -1e300]
    assert written(Log10(logarithms)) == ["3.4e-2708", "1.0", "1.0", "0.0", "inf", "NaN", "0.0"]


@given(st.lists(st.text(st.sampled_from('a\t\n\r"\\é 序')), min_size=1))
def test_any_text_comes_back_from_a_csv_reader(texts):
    in_ascii = [text.encode("ascii", "ignore") for text in texts]
    table = Table({'a\t"b': texts, "labels": Labels(range(len(texts)), texts), "bytes": in_ascii})
    text = (table.tsv_header() + table.tsv_rows()).decode()
    header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter="\t")
    assert header == table.columns
    assert rows == [[a, a, b.decode()] for a, b in zip(texts, in_ascii, strict=True)]


def test_columns_may_be_strided_or_of_other_types():
    table = Table(
        {
            "word": np.array([b"AC", b"GG", b"TT"]),
            "single": np.array([0.5, 0, 2], np.float32),
            "swapped": np.array([1, 2, 3], ">i4"),
            "flag": [True, True, False],
        }
    )
    assert table[::-2].tsv_rows() == b"TT\t2.0\t3\tfalse\nAC\t0.5\t1\ttrue\n"


@pytest.mark.parametrize("index", [-1, 2])
def test_labels_out_of_range_are_refused(index):
    with pytest.raises(IndexError):
        written(Labels([0, 1, index], ["a", "b"]))


def test_data_frame_readers_get_the_text_and_the_types(tmp_path):
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    names = ['"quoted', "a\tb", "two\nlines"] * 200
    ratios = [0.0] * 599 + [0.25]  # Readers guess a column's type from its first rows.
    Table({"name": names, "ratio": ratios}).write(tmp_path / "table.tsv")
    from_polars = polars.read_csv(tmp_path / "table.tsv", separator="\t")
    for frame in (pandas.read_csv(tmp_path / "table.tsv", sep="\t"), from_polars):
        assert list(frame["name"]) == names
        assert list(frame["ratio"]) == ratios
