"""Each limit in docs/limits.md is a refusal that takes little time and memory."""

import pytest
from support.capped import needs_caps, run_capped

pytestmark = needs_caps

# A job just past each limit, and the figure that its message must give.
REFUSALS = {
    "bases in a count": ("mp.count_words(ECOLI, 13)", "limit of 12"),
    "amino acids in a count": ("mp.count_words(LIPOCALIN, 6)", "limit of 5"),
    "bases in a full table": ("mp.word_table(ECOLI, 13, min_count=0)", "limit of 12"),
    "bases in a comparison": ("mp.compare_words(ECOLI, CRP, 13)", "limit of 12"),
    "bases in a stability study": ("mp.rank_stability(ECOLI, 13)", "limit of 12"),
    "bases in a long word": ("mp.word_table(ECOLI, 32)", "limit of 31"),
    "amino acids in a long word": ("mp.word_table(LIPOCALIN, 13)", "limit of 12"),
    "spaced pairs": ("mp.word_table(ECOLI, 5, spacing=(0, 16))", "16,777,216"),
    "half of a pair": ("mp.word_table(ECOLI, 6, spacing=1)", "1,024"),
    "spacing": ("mp.word_table(ECOLI, 3, spacing=1001)", "1,000"),
    "order for DNA": ("mp.MarkovModel.fit(ECOLI, 12)", "order 11"),
    "order for codons": ("mp.CodonModel.fit(ECOLI, 11)", "order 10"),
    "order for proteins": ("mp.MarkovModel.fit(LIPOCALIN, 5)", "order 4"),
    "simulated letters": ("UNIFORM.simulate(2**33)", "8,589,934,592"),
    "letters in a match": ("mp.pattern_table(ECOLI, 'AN{1999}A')", "2,000"),
    "alternatives": ("mp.pattern_table(ECOLI, '(AC|GT){13}')", "5,000"),
    "letters in alternatives": ("mp.pattern_table(ECOLI, '(AC|GT){12}A')", "100,000"),
    "nested groups": ("mp.pattern_table(ECOLI, '(' * 51 + 'A' + ')' * 51)", "50 deep"),
    "automaton states": ("mp.pattern_table(ECOLI, 'ACGN{30}CGT', 1, method='exact')", "50,000"),
    "expected count": ("mp.pattern_table(ECOLI, 'ACGT' * 150, 1, method='exact')", "1e-250"),
    "lattice cells": ("mp.pattern_table(ECOLI, 'ACGTTGCA' * 10, 8, mismatches=3)", "8,388,608"),
    "covariance rows": ("mp.count_covariance(mp.MarkovModel.fit(ECOLI, 6))", "10,000"),
    "replicates": ("mp.rank_stability(ECOLI, 4, replicates=10**7 + 1)", "10,000,000"),
    "sampled letters": ("simulate_scores(training_length=10**10 + 2)", "10,000,000,000"),
    "training letters": ("simulate_scores(training_length=10**18 + 1)", "1e+18"),
    "motif width": ("random_motif(301)", "at most 300"),
    "width in a search": ("mp.find_motifs(CRP, width=301)", "limited to 300"),
    "motifs in a search": ("mp.find_motifs(CRP, count=101)", "limited to 100,"),
    "restarts": ("mp.find_motifs(CRP, restarts=100_001)", "100,000"),
    "letters in a search": ("mp.find_motifs([ECOLI] * 22)", "100,000,000"),
    "prior components": ("mp.DirichletMixture(np.ones((201, 4)))", "at most 200"),
    "background order": ("mp.scan(random_motif(10), ECOLI, order=7)", "order 6"),
    "p-value cells": ("mp.scan(random_motif(100), CRP, order=6)", "8,388,608"),
    "enrichment cells": ("mp.motif_enrichment(random_motif(100), CRP, order=3)", "33,554,432"),
}


@pytest.mark.parametrize("limit", REFUSALS)
def test_a_request_past_a_limit_is_refused(limit):
    code, figure = REFUSALS[limit]
    job = run_capped(code, megabytes=500, seconds=10)
    assert figure in job.stderr.partition("markovpat.errors.LimitError: ")[2], job.stderr


def test_a_file_with_no_line_break_is_not_read_whole():
    code = "import io; mp.read_sequences(io.BytesIO(b'>' + b'A' * 2**27))"
    job = run_capped(code, megabytes=500, seconds=10)
    assert "name is longer than the limit of 1,048,576 bytes" in job.stderr
