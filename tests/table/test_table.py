import gzip
import pickle

import numpy as np
import pytest

from markovpat.errors import UsageError
from markovpat.sequences.packed import Names
from markovpat.table import Labels, Log10, Row, Table
from markovpat.table.display import format_log10
from markovpat.table.table import BLOCK_ROWS


@pytest.fixture
def table():
    columns = {
        "word": np.array([b"GATC", b"CTAG", b"AAA"]),
        "sequence": Labels([1, 0, 1], ["chr1", "<b>é</b>"]),
        "observed": [19120, 885, 3],
        "score": [59.24414, -2707.46557, 0.5],
        "pvalue": Log10([-59.0, -2707.46557, -1.0]),
    }
    return Table(columns, {"order": 1})


def test_columns_read_as_arrays_of_numbers_or_str(table):
    assert table.columns == ["word", "sequence", "observed", "score", "pvalue"]
    assert len(table) == 3
    assert table["word"].tolist() == ["GATC", "CTAG", "AAA"]
    assert table["sequence"].tolist() == ["<b>é</b>", "chr1", "<b>é</b>"]
    assert table["pvalue"] == pytest.approx([1e-59, 0, 0.1], rel=1e-12, abs=0)
    assert table.log10("pvalue")[1] == -2707.46557
    assert "score" in table


def test_columns_cannot_be_changed_by_accident(table):
    with pytest.raises(ValueError, match="read-only"):
        table["score"].sort()


@pytest.mark.parametrize("rows", [slice(None, None, 2), [0, 2], np.array([True, False, True])])
def test_selection_applies_to_every_column(table, rows):
    chosen = table[rows]
    assert list(chosen) == [table[0], table[-1]]
    assert chosen.settings == {"order": 1}


def test_a_list_of_names_selects_columns(table):
    assert table[["score", "word"]].columns == ["score", "word"]


def test_a_row_is_found_by_its_first_column_in_either_case(table):
    row = table.row("ctag")
    assert (row.word, row.sequence, row["observed"], row.pvalue) == ("CTAG", "chr1", 885, 0)
    assert row.log10("pvalue") == -2707.46557
    assert "pvalue=3.4e-2708" in repr(row)
    assert table[["sequence", "observed"]].row("chr1").observed == 885


def test_unknown_names_say_what_is_missing(table):
    with pytest.raises(KeyError, match="no row has the word 'GAT'"):
        table.row("GAT")
    with pytest.raises(KeyError, match="the columns are word, sequence"):
        table["scores"]
    with pytest.raises(AttributeError, match="no column 'scores'"):
        _ = table.row(0).scores


@pytest.mark.parametrize("columns", [{}, {"a": [1], "b": [1, 2]}, {"a": [[1]]}, {"a": [None]}])
def test_malformed_columns_are_refused(columns):
    with pytest.raises(UsageError):
        Table(columns)


def test_concatenation_undoes_slicing_even_across_processes(table):
    parts = [table[:0], table[:1], table[1:]]
    assert Table.concatenate(parts) == table
    assert Table.concatenate(pickle.loads(pickle.dumps(parts))) == table
    assert Table.concatenate(parts[::-1]) != table


def test_concatenation_mixes_kinds_of_text():
    joined = Table.concatenate([Table({"name": ["a"]}), Table({"name": ["é"]})])
    assert joined["name"].tolist() == ["a", "é"]


def test_with_columns_replaces_and_appends(table):
    changed = table.with_columns(rank=[1, 2, 3], observed=[0, 0, 0])
    assert changed.columns == [*table.columns, "rank"]
    assert (changed["observed"].sum(), table["observed"].sum()) == (0, 20008)


def test_tables_and_rows_pickle(table):
    assert pickle.loads(pickle.dumps(table)).settings == table.settings
    assert pickle.loads(pickle.dumps(table[1])).log10("pvalue") == -2707.46557
    assert pickle.loads(pickle.dumps(Row({"score": 2.0}))).score == 2


def test_a_pickle_leaves_out_unused_names():
    table = Table({"sequence": Labels([7], [f"read{index}" for index in range(10_000)])})
    assert len(pickle.dumps(table)) < 1000


def test_a_few_rows_pick_out_their_packed_names():
    table = Table({"sequence": Labels(np.array([7, 2, 7], np.int32), Names.numbered(1, 100))})
    assert table.tsv_rows() == b"sequence8\nsequence3\nsequence8\n"


def test_repr_is_aligned(table):
    assert repr(table).splitlines() == [
        "word  sequence  observed  score     pvalue",
        "GATC  <b>é</b>     19120  59.24    1.0e-59",
        "CTAG  chr1           885  -2707  3.4e-2708",
        "AAA   <b>é</b>         3    0.5        0.1",
        "[3 rows, 5 columns]",
    ]


def test_repr_shows_both_ends_of_a_long_table():
    lines = repr(Table({"n": np.arange(5000)})).split()
    assert lines[9:13] == ["8", "9", "...", "4990"]


def test_views_keep_names_as_text(table):
    assert "&lt;b&gt;é&lt;/b&gt;" in table._repr_html_()
    assert "<b>" not in table._repr_html_()
    assert "\\x1b[2J\\n" in repr(Table({"name": ["\x1b[2J\n"]}))


def test_rounding_carries_into_the_exponent():
    assert format_log10(-400.0001) == "1.0e-400"
    assert format_log10(-np.inf) == "0"


@pytest.mark.parametrize("rows", [0, 3])
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_data_frames_hold_the_same_values(table, library, rows):
    pytest.importorskip(library)
    table = table[:rows]
    frame = getattr(table, f"to_{library}")()
    assert list(frame.columns) == table.columns
    assert all(list(frame[name]) == table[name].tolist() for name in table.columns)


def test_a_pandas_frame_is_a_copy(table):
    pytest.importorskip("pandas")
    frame = table.to_pandas()
    frame.loc[0, "score"] = 0
    assert table["score"][0] == 59.24414
    assert frame.attrs == {"order": 1}


@pytest.mark.parametrize("threads", [1, 3])
def test_writing_keeps_the_blocks_in_order(tmp_path, threads):
    rows, seen = 3 * BLOCK_ROWS + 5, []
    table = Table({"n": np.arange(rows)})
    table.write(tmp_path / "n.tsv.gz", threads=threads, progress=lambda *step: seen.append(step))
    lines = gzip.decompress((tmp_path / "n.tsv.gz").read_bytes()).decode().splitlines()
    assert lines == ["n", *map(str, range(rows))]
    assert seen[-1] == ("writing", rows, rows)


def test_an_empty_table_is_its_header(table, capsys):
    table[:0].write("-")
    assert capsys.readouterr().out == "word\tsequence\tobserved\tscore\tpvalue\n"
