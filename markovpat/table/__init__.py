"""Tables of results: NumPy columns that print, convert to data frames and write as TSV."""

from markovpat.table.columns import Column, Labels, Log10
from markovpat.table.row import Row
from markovpat.table.table import Table

__all__ = ["Column", "Labels", "Log10", "Row", "Table"]
