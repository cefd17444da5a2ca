import json

import numpy as np
import pytest

import markovpat as mp

RECORDS = ["ACGTTGCATGCCGATNNAGGCTTAACG", "TTGACA"]
MODELS = {
    "fitted": lambda: mp.MarkovModel.fit(RECORDS, 2),
    "both": lambda: mp.MarkovModel.fit(RECORDS, 1, strands="both", pseudocount=0.25),
    "circular": lambda: mp.MarkovModel.fit(RECORDS, 1, circular=True),
    "codon": lambda: mp.CodonModel.fit(RECORDS, 1),
    "given": lambda: mp.MarkovModel([[0.3, 0.7], [0.6, 0.4]], alphabet="ab"),
    "given codon": lambda: mp.CodonModel([[[0.1, 0.9]], [[0.5, 0.5]], [[1, 0]]], alphabet="ab"),
}


@pytest.mark.parametrize("name", ["model.json", "model.json.gz"])
@pytest.mark.parametrize("kind", MODELS)
def test_a_saved_model_loads_unchanged(tmp_path, kind, name):
    model = MODELS[kind]()
    model.save(tmp_path / name)
    loaded = mp.MarkovModel.load(tmp_path / name)
    assert repr(loaded) == repr(model)
    assert np.array_equal(loaded.transitions, model.transitions)
    assert np.array_equal(loaded.stationary, model.stationary)
    assert (loaded.training, loaded.pseudocount) == (model.training, model.pseudocount)


def test_a_file_rewritten_by_another_program_loads(tmp_path):
    path, model = tmp_path / "model.json", MODELS["fitted"]()
    model.save(path)
    text = json.dumps(json.loads(path.read_text(), parse_int=float), indent=1, sort_keys=True)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert mp.MarkovModel.load(path).training == model.training


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "markovpat-model"),
        ({"version": 2}, "reads version 1"),
        ({"alphabet": "a"}, "alphabet"),
        ({"alphabet": None}, "alphabet"),
        ({"order": 10**30}, "MAX_TRANSITIONS"),
        ({"order": 11}, "needs 16,777,216"),
        ({"order": True}, "an integer"),
        ({"period": 2}, "period"),
        ({"strands": "reverse"}, "strands"),
        ({"pseudocount": "many"}, "pseudocount"),
        ({"pseudocount": 10**400}, "pseudocount"),
        ({"counts": [1] * 64}, "sum to 64"),
        ({"counts": [-1] * 64}, "integers from 0"),
        ({"counts": [10**30] * 64}, "integers from 0"),
        ({"counts": [[1]] * 64}, "integers from 0"),
        ({"transitions": [[1, 0, 0, 0]]}, "either"),
        ({"stretches": {"lengths": [2**50], "counts": [2**50], "circular": [0]}}, "at most"),
        ({"stretches": {"lengths": [1, 2], "counts": [1], "circular": [0]}}, "one length"),
    ],
)
def test_an_inconsistent_file_is_refused(tmp_path, change, message):
    path = tmp_path / "model.json"
    MODELS["fitted"]().save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(mp.FormatError, match=message) as caught:
        mp.MarkovModel.load(path)
    assert caught.value.source == str(path)


@pytest.mark.parametrize(
    "text",
    ["", ">a\nACGT\n", "[1]", '{"format": ', "[" * 100_000, "9" * 5000],
    ids=["empty", "fasta", "list", "cut", "deep", "huge number"],
)
def test_other_text_is_refused(tmp_path, text):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(mp.FormatError, match="markovpat fit"):
        mp.MarkovModel.load(tmp_path / "model.json")
