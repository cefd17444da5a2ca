"""Writing a word table as TSV, and handing it to pandas and polars."""

from collections.abc import Iterator

import numpy as np
import pandas
import polars

import markovpat as mp
from benchmarks.harness import Row, at_most, call, speedup
from benchmarks.inputs import Inputs
from markovpat.table.table import BLOCK_ROWS

PANDAS_ROWS = 100_000


def rows(inputs: Inputs) -> Iterator[Row]:
    table = mp.word_table(inputs.ecoli, 10)
    yield from _writing(table, inputs)
    yield from _converting(table)


def _writing(table: mp.Table, inputs: Inputs) -> Iterator[Row]:
    path = inputs.scratch / "table.tsv"

    def to_new_file(write, **options):
        return call(lambda: (path.unlink(missing_ok=True), write(path, **options)), repeats=5)

    def format_only():
        for start in range(0, len(table), BLOCK_ROWS):
            table[start : start + BLOCK_ROWS].tsv_rows()

    nanoseconds = call(format_only, repeats=5).cpu / len(table) * 1e9
    yield at_most("Formatting a row of a word table, one core", nanoseconds, 80, "ns")

    # Each peer is asked for six digits too, so that it writes no more than it must.
    write_csv = table.to_polars().write_csv
    theirs = to_new_file(write_csv, separator="\t", float_precision=5, float_scientific=True)
    shortest = to_new_file(write_csv, separator="\t")
    ours = to_new_file(table.write)
    yield speedup("Writing all 10-mers as TSV", ours, "polars", min(theirs, shortest))

    part = table[:PANDAS_ROWS]
    theirs = to_new_file(part.to_pandas().to_csv, sep="\t", index=False, float_format="%.6g")
    yield speedup(f"Writing {PANDAS_ROWS:,} of them", to_new_file(part.write), "pandas", theirs)
    path.unlink()


def _converting(table: mp.Table) -> Iterator[Row]:
    # The ceiling starts from columns that are already floats and str.
    columns = {name: np.array(table[name]) for name in table.columns}
    for job, convert, frame in (
        ("to_pandas", table.to_pandas, pandas.DataFrame),
        ("to_polars", table.to_polars, polars.DataFrame),
    ):
        theirs = call(lambda frame=frame: frame(columns))
        peer = "DataFrame of NumPy columns"
        yield speedup(f"`{job}` of all 10-mers", call(convert), peer, theirs, target=None)
