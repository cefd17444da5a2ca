"""Word statistics under Markov models, with their estimation error, and motif discovery."""

from importlib import import_module
from typing import Any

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
    "WordCounts": "markov.counting",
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
    "read_motifs": "motifs.formats",
    "write_motifs": "motifs.formats",
    "read_background": "motifs.formats.background",
    "write_background": "motifs.formats.background",
    "name_motifs": "motifs.known",
    "motif_enrichment": "motifs.scanning",
    "scan": "motifs.scanning",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
