import numpy as np
import pytest

import markovpat as mp
from markovpat import report
from markovpat.report import digest
from markovpat.report.words import most_exceptional, significant
from markovpat.table import Log10, Table

Figure = pytest.importorskip("matplotlib.figure").Figure


@pytest.fixture
def axes():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def words(ecoli):
    return mp.word_table(ecoli, 8)


def scored(scores, names=None):
    scores = np.array(scores, dtype=float)
    return Table(
        {
            "pattern": names or [f"p{index}" for index in range(len(scores))],
            "score": scores,
            "sigma": np.full(len(scores), 0.5),
            "adjusted_score": scores.clip(-9, 9),
            "qvalue": Log10(-abs(scores.clip(-9, 9))),
        }
    )


def tick_labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


@pytest.mark.parametrize(
    ("scores", "kept"),
    [
        ([1, 5, -2, 3, -4, -6], [5, 3, -4, -6]),
        ([1, 5, 2, 3, 4, -6], [5, 4, 3, -6]),
        ([-1, -5, -2, -3, -4], [-2, -3, -4, -5]),
        ([-1, 2], [2, -1]),
    ],
)
def test_the_most_exceptional_rows_come_from_both_ends(scores, kept):
    assert most_exceptional(scored(scores), 4)["score"].tolist() == kept


def test_score_bars_reach_two_sigma(words, axes):
    assert report.plot_scores(words[:50], axes, top=5) is axes
    assert tick_labels(axes) == words["word"][:5].tolist()
    (bars,) = axes.containers[0].lines[2]
    ends = np.array(bars.get_segments())[:, :, 0]
    assert ends == pytest.approx(words["score"][:5, None] + words["sigma"][:5, None] * [-2, 2])


def test_an_infinite_score_is_stated(axes):
    report.plot_scores(scored([np.inf, 2]), axes)
    assert [text.get_text() for text in axes.texts] == ["impossible in the model"]


def test_names_are_not_read_as_formulas(axes):
    names = [r"$\notasymbol{$", "$a_1$"]
    report.plot_scores(scored([2, 1], names), axes)
    axes.figure.draw_without_rendering()
    assert tick_labels(axes) == names


def test_a_large_scatter_is_thinned_without_losing_its_outliers(words, axes):
    report.plot_counts(words, axes)
    drawn = np.log1p(np.concatenate([points.get_offsets() for points in axes.collections]))
    assert len(drawn) < len(words) / 2
    outliers = words[np.argsort(words["ratio"])[np.r_[:200, -200:0]]]
    for point in np.log1p(np.c_[outliers["expected"], outliers["observed"]]):
        assert np.abs(drawn - point).max(axis=1).min() < 0.02
    assert [text.get_text() for text in axes.texts] == words["word"][[0, -1]].tolist()
    assert axes.get_ylim()[0] < words["observed"].min() == 0


def test_a_digest_of_blocks_keeps_the_totals_and_the_extremes(words, monkeypatch):
    monkeypatch.setattr(digest, "_HELD_ROWS", 30_000)
    summary = digest.WordDigest()
    for start in range(0, len(words), 10_000):
        summary.add(words[start : start + 10_000])
    over, under = significant(words)
    assert (summary.listed, summary.over, summary.under) == (len(words), over.sum(), under.sum())
    assert len(summary.rows()) < len(words) * 0.6
    assert most_exceptional(summary.rows(), 200) == most_exceptional(words, 200)


def test_stability_is_drawn_by_ascending_order(axes):
    columns = {"order": [3, 1], "true_positive_rate": [0.5, 0.9], "rank_accordance": [-0.2, 0.8]}
    report.plot_stability(Table(columns), axes)
    assert [line.get_xydata().tolist() for line in axes.lines] == [
        [[1, 0.9], [3, 0.5]],
        [[1, 0.8], [3, -0.2]],
    ]
    assert axes.get_ylim()[0] < -0.2


@pytest.mark.parametrize(("alphabet", "letters"), [("dna", 4), ("protein", 20), ("ab", 2)])
def test_logo_letters_are_as_tall_as_their_information(axes, alphabet, letters):
    probabilities = np.zeros((3, letters))
    probabilities[0, 0], probabilities[1, :2], probabilities[2] = 1, (0.75, 0.25), 1 / letters
    report.plot_logo(mp.Motif(probabilities, alphabet), axes)
    boxes = [patch.get_path().get_extents() for patch in axes.patches]
    second = np.log2(letters) - 0.811278
    expected = [(1, 0, np.log2(letters)), (2, 0, second / 4), (2, second / 4, second)]
    drawn = [((box.x0 + box.x1) / 2, box.y0, box.y1) for box in boxes]
    assert np.array(drawn) == pytest.approx(np.array(expected), abs=1e-3)


def test_a_plot_makes_its_own_figure_when_given_none():
    from matplotlib import pyplot

    axes = report.plot_trace(mp.Motif([[1, 0, 0, 0]], trace=np.array([1.0, 4.0])))
    assert axes.lines[0].get_xydata().tolist() == [[1, 1], [2, 4]]
    pyplot.close(axes.figure)


def test_the_wrong_kind_of_result_is_refused(words, axes):
    motif = mp.Motif([[1, 0, 0, 0]])
    with pytest.raises(mp.UsageError, match="lacks the columns order"):
        report.plot_stability(words, axes)
    with pytest.raises(mp.UsageError, match="no trace"):
        report.plot_trace(motif, axes)
    with pytest.raises(mp.UsageError, match="no sites"):
        report.plot_positions(motif, ["ACGT"], axes)
