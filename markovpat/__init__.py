"""Word statistics under Markov models, with their estimation error, and motif discovery."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that a command pays only for the modules that it runs.
_HOMES = {
    "DataError": "errors",
    "FormatError": "errors",
    "LimitError": "errors",
    "MarkovpatError": "errors",
    "PatternError": "errors",
    "UsageError": "errors",
    "Table": "table",
    "Alphabet": "sequences.alphabet",
    "Sequences": "sequences.collection",
    "read_sequences": "sequences.collection",
    "WordCounts": "markov.word_counts",
    "count_words": "markov.counting",
    "CodonModel": "markov.codon",
    "MarkovModel": "markov.model",
    "compare_words": "significance.comparison",
    "pattern_sites": "significance.pattern_sites",
    "pattern_statistic": "significance.pattern_table",
    "pattern_table": "significance.pattern_table",
    "word_table": "significance.word_table",
    "count_covariance": "sensitivity.covariance",
    "score_covariance": "sensitivity.score_error",
    "order_table": "sensitivity.orders",
    "required_training_length": "sensitivity.score_error",
    "simulate_scores": "sensitivity.simulation",
    "rank_stability": "sensitivity.stability",
    "Motif": "motifs.motif",
    "find_motifs": "motifs.discovery",
    "DirichletMixture": "motifs.priors",
    "read_motifs": "motifs.formats",
    "write_motifs": "motifs.formats",
    "read_background": "motifs.formats.background",
    "write_background": "motifs.formats.background",
    "name_motifs": "motifs.known",
    "motif_enrichment": "motifs.scanning",
    "scan": "motifs.scanning",
}
__all__ = sorted(_HOMES)

if TYPE_CHECKING:  # The same names, for editors and type checkers.
    from markovpat.errors import DataError as DataError
    from markovpat.errors import FormatError as FormatError
    from markovpat.errors import LimitError as LimitError
    from markovpat.errors import MarkovpatError as MarkovpatError
    from markovpat.errors import PatternError as PatternError
    from markovpat.errors import UsageError as UsageError
    from markovpat.markov.codon import CodonModel as CodonModel
    from markovpat.markov.counting import count_words as count_words
    from markovpat.markov.model import MarkovModel as MarkovModel
    from markovpat.markov.word_counts import WordCounts as WordCounts
    from markovpat.motifs.discovery import find_motifs as find_motifs
    from markovpat.motifs.formats import read_motifs as read_motifs
    from markovpat.motifs.formats import write_motifs as write_motifs
    from markovpat.motifs.formats.background import read_background as read_background
    from markovpat.motifs.formats.background import write_background as write_background
    from markovpat.motifs.known import name_motifs as name_motifs
    from markovpat.motifs.motif import Motif as Motif
    from markovpat.motifs.priors import DirichletMixture as DirichletMixture
    from markovpat.motifs.scanning import motif_enrichment as motif_enrichment
    from markovpat.motifs.scanning import scan as scan
    from markovpat.sensitivity.covariance import count_covariance as count_covariance
    from markovpat.sensitivity.orders import order_table as order_table
    from markovpat.sensitivity.score_error import (
        required_training_length as required_training_length,
    )
    from markovpat.sensitivity.score_error import score_covariance as score_covariance
    from markovpat.sensitivity.simulation import simulate_scores as simulate_scores
    from markovpat.sensitivity.stability import rank_stability as rank_stability
    from markovpat.sequences.alphabet import Alphabet as Alphabet
    from markovpat.sequences.collection import Sequences as Sequences
    from markovpat.sequences.collection import read_sequences as read_sequences
    from markovpat.significance.comparison import compare_words as compare_words
    from markovpat.significance.pattern_sites import pattern_sites as pattern_sites
    from markovpat.significance.pattern_table import pattern_statistic as pattern_statistic
    from markovpat.significance.pattern_table import pattern_table as pattern_table
    from markovpat.significance.word_table import word_table as word_table
    from markovpat.table import Table as Table
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


try:
    import_module(f"{__name__}._cython_runtime")
except ModuleNotFoundError:
    raise ImportError(
        f"{__path__[0]} holds source that is not compiled; run 'pip install .' in the folder "
        "above it, or start Python elsewhere to use an installed markovpat"
    ) from None
