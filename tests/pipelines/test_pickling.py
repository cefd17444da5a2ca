import copy
import pickle

import pytest
from support.calls import CALLS, contents

import markovpat as mp


def test_the_shared_calls_cover_the_public_names():
    names = {name for name in mp.__all__ if not name.endswith("Error")}
    assert set(CALLS) == {name for name in names if not name.startswith("write_")}


@pytest.mark.parametrize("name", CALLS)
def test_a_function_and_its_result_pickle(name):
    assert pickle.loads(pickle.dumps(getattr(mp, name))) is getattr(mp, name)
    result = CALLS[name]()
    for twin in pickle.loads(pickle.dumps(result)), copy.deepcopy(result):
        assert type(twin) is type(result)
        assert contents(twin) == contents(result)


def test_objects_rebuilt_on_read_only_buffers_can_be_computed_with():
    """Dask and joblib hand arrays to their workers in this way."""

    def shipped(value):
        buffers = []
        data = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])

    def use(sequences, model, motif):
        return [
            mp.word_table(sequences, 4, model=model),
            mp.pattern_table(sequences, ["GANTC"], model=model, method="exact"),
            mp.scan(motif, sequences, background=model),
            model.simulate(50),
        ]

    objects = [CALLS[name]() for name in ("read_sequences", "MarkovModel", "Motif")]
    expected = contents(use(*objects))
    assert contents(use(*shipped(objects))) == expected
