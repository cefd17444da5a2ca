"""Jobs at the main limits finish within the memory that docs/limits.md states."""

import pytest
from support.capped import needs_caps, run_capped

pytestmark = [pytest.mark.statistical, needs_caps]

# A claim about the job's result, and the cap on its address space in megabytes.
JOBS = {
    "all 12-mers": ("len(mp.word_table(ECOLI, 12, top=100)) == 100", 500),
    "31-mers": ("len(mp.word_table(ECOLI, 31, top=1).row(0).word) == 31", 500),
    "comparison": ("len(mp.compare_words(ECOLI, CRP, 12, top=10)) == 10", 750),
    "order 11": ("mp.MarkovModel.fit(ECOLI, 11).transitions.size == 2**24", 1250),
    "longest match": ("mp.pattern_table(ECOLI, 'GCTGN{1992}GTGG').row(0).observed > 0", 500),
    "automaton": (
        "mp.pattern_table(ECOLI, 'ACGN{21}CGT', 1, method='exact').row(0).sigma > 0",
        500,
    ),
    "covariance": ("len(mp.count_covariance(mp.MarkovModel.fit(ECOLI, 5))[1]) == 5120", 750),
    "widest scan": ("len(mp.scan(random_motif(300), ECOLI)) > 0", 500),
    "background order": ("len(mp.scan(random_motif(12), ECOLI, order=6)) > 0", 500),
    "widest search": (
        "mp.find_motifs(UNIFORM.simulate(400, records=20), width=300, count=1)[0].width == 300",
        500,
    ),
    "largest search": (
        "mp.find_motifs(UNIFORM.simulate(999, records=100_000), count=1)[0].evalue > 0.05",
        2000,
    ),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_at_a_limit_fits_its_cap(name):
    claim, megabytes = JOBS[name]
    job = run_capped(f"assert {claim}", megabytes=megabytes, seconds=120)
    assert job.returncode == 0, job.stderr
