"""`find_motifs`: from the user's options to finished motifs."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from markovpat.errors import DataError
from markovpat.motifs.background import given_background, symmetrised
from markovpat.motifs.discovery._profile import Profile
from markovpat.motifs.discovery.loading import load_limited
from markovpat.motifs.discovery.rounds import Finding, find_in_rounds
from markovpat.motifs.discovery.search import Search
from markovpat.motifs.discovery.settings import (
    DEFAULT_RESTARTS,
    MAX_COUNT,
    Settings,
    check_limited,
    check_settings,
)
from markovpat.motifs.discovery.text import prepare
from markovpat.motifs.motif import Motif
from markovpat.motifs.scoring import site_table
from markovpat.parallel import thread_count
from markovpat.sequences.sources import start_another

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markovpat.files import PathLike
    from markovpat.markov.model import MarkovModel
    from markovpat.motifs.priors import PriorLike
    from markovpat.parallel import Progress
    from markovpat.sequences.alphabet import Alphabet
    from markovpat.sequences.collection import Sequences
    from markovpat.sequences.sources import SequenceSource


def find_motifs(
    sequences: SequenceSource,
    *,
    width: int | tuple[int, int] | None = None,
    count: int = 3,
    sites: str = "zoops",
    strands: str | None = None,
    palindromes: bool | str = "auto",
    prior: PriorLike | None = None,
    background: MarkovModel | PathLike | None = None,
    order: int | None = None,
    control: SequenceSource | None = None,
    algorithm: str = "gibbs",
    restarts: int = DEFAULT_RESTARTS,
    word_starts: bool = True,
    mask_repeats: bool = True,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> list[Motif]:
    """Discover the motifs that some sequences share.

    Parameters
    ----------
    sequences : paths, Sequences, or anything that Sequences takes
    width : int or (int, int), optional
        One width, or the range to choose from; 6 to 30 by default.
    count : int
        How many motifs to return. There are fewer only if the sequences run out of unlike ones.
    sites : {"zoops", "oops", "anr"}
        At most one site in each sequence, exactly one, or any number.
    strands : {"both", "forward"}, optional
        By default both for DNA, and one otherwise.
    palindromes : "auto", True or False
        Whether a motif is its own reverse complement. On both strands "auto" tests each motif.
    prior : DirichletMixture, path, number or sequence of numbers, optional
        A mixture, a ``.comp`` or ``.plib`` file, a pseudocount, or one for each letter.
    background : MarkovModel, path or "uniform", optional
        Used as it is. By default a model is fitted, and follows each sequence's composition.
    order : int, optional
        The order of the fitted background. By default the data choose one of 0 to 3.
    control : sequences, optional
        A motif is then significant only if its sites are also denser here than in these.
    algorithm : {"gibbs", "em"}
    restarts : int
        Chains started at random for each motif.
    word_starts : bool
        Whether chains also start from exceptional words and spaced pairs.
    mask_repeats : bool
        Whether to skip tandem repeats, and to count a long duplicated segment only once.
    alphabet, mask_lowercase
        As in `read_sequences`.
    seed : int
        The same seed gives the same motifs, whatever the threads or the executor.
    threads, progress, executor
        Chains are the tasks that they share out.

    Returns
    -------
    list of Motif
        Best first, each with its ``evalue``, ``sites``, ``trace`` and ``background``. The E-value
        allows for the whole search; a motif is significant if it is below 0.05.

    Raises
    ------
    DataError
        If the sequences have no room for two sites.
    """
    count, threads = check_limited("count", count, MAX_COUNT), thread_count(threads)
    sequences = load_limited(sequences, alphabet, mask_lowercase)
    settings = check_settings(
        sequences,
        width=width,
        sites=sites,
        strands=strands,
        palindromes=palindromes,
        prior=prior,
        algorithm=algorithm,
        restarts=restarts,
        word_starts=word_starts,
        mask_repeats=mask_repeats,
        order=order,
        tilted=background is None,
        seed=seed,
    )
    given = given_background(background, order, sequences.alphabet)
    text = prepare(sequences, settings, given)
    contrast = None
    if control is not None:
        controls = _checked_control(
            load_limited(start_another(control, settings.alphabet, alphabet, mask_lowercase)),
            settings,
        )
        contrast = prepare(controls, settings, text.background).searched
    search = Search(settings, contrast, threads, executor)
    if not (findings := find_in_rounds(text, search, count, progress)):
        raise DataError("the sequences have too little room for a motif; give more, or longer ones")
    model = symmetrised(text.background) if settings.strands == "both" else text.background
    return [
        _finished(finding, f"motif-{rank}", sequences, model, settings)
        for rank, finding in enumerate(findings, 1)
    ]


def _checked_control(control: Sequences, settings: Settings) -> Sequences:
    if not control.stretches.windows(settings.shortest):
        raise DataError(f"the control has no run of {settings.shortest} letters to compare with")
    return control


def _finished(
    finding: Finding, name: str, sequences: Sequences, background: MarkovModel, settings: Settings
) -> Motif:
    candidate, (positions, reverse, _) = finding.candidate, finding.sites
    profile = Profile(settings.prior, candidate.width)
    profile.load(candidate.counts, candidate.tied)
    motif = Motif(
        profile.probabilities(),
        settings.alphabet,
        name=name,
        site_count=len(positions),
        log10_evalue=float(finding.log_evalue / math.log(10)),
        palindromic=candidate.tied,
        trace=np.array(candidate.trace),
        background=background,
    )
    return replace(motif, sites=site_table(motif, sequences, positions, reverse, background))
