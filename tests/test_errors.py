import pickle

import numpy as np
import pytest

from markovpat import errors

ERRORS = {
    errors.UsageError("wrong"): "wrong",
    errors.LimitError("too long"): "too long",
    errors.DataError("too short"): "too short",
    errors.FormatError("empty", "a.fa"): "a.fa: empty",
    errors.FormatError("bad letter", "a.fa", 7): "a.fa, line 7: bad letter",
    errors.PatternError("unclosed", "AC[G", 2): "pattern, character 3: unclosed\n  AC[G\n    ^",
}


@pytest.mark.parametrize(("error", "message"), ERRORS.items())
def test_an_error_keeps_its_message_and_details_through_pickling(error, message):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), message, vars(error))
    assert isinstance(copy, ValueError)


def test_a_wrong_choice_lists_the_right_ones():
    errors.check_choice("strands", "both", {"forward": 1, "both": 2})
    with pytest.raises(errors.UsageError, match=r"one of 'forward', 'both', got \[\]"):
        errors.check_choice("strands", [], {"forward": 1, "both": 2})


def test_a_numpy_integer_becomes_an_int():
    assert type(errors.check_integer("length", np.uint8(3), 3)) is int


@pytest.mark.parametrize("value", [0, 2.0, "2", True, None])
def test_anything_but_a_large_enough_integer_is_refused(value):
    with pytest.raises(errors.UsageError, match="length must be an integer of at least 1"):
        errors.check_integer("length", value, 1)
