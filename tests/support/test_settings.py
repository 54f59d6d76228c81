"""A setting is checked in the same way, and in the same words, in a file and in Python."""

from decimal import Decimal

import numpy as np
import pytest

from feedback_lab import Experiment, InputError, Model
from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.experiment.plan import make_plan
from feedback_lab.history_strategies import Truncated
from helpers.lab import GPT

TASKS = [{"id": "t", "prompt": "Say hello.", "contains": "hello"}]


def refusal(models=(GPT,), **settings):
    with pytest.raises(InputError) as raised:
        make_plan(Experiment(TASKS, list(models), **settings))
    return str(raised.value)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"allow_missing": ["netwrk"]}, "allow_missing cannot be 'netwrk'. Did you mean 'network'?"),
        ({"allow_missing": "files"}, "allow_missing is 'files'. Make it a list."),
        ({"readable": ["data", 5]}, "readable holds 5. Make it text in quotes."),
        ({"memory_mb": 100.5}, "memory_mb is 100.5. Make it a whole number."),
        ({"memory_mb": 8}, "memory_mb is 8. Make it 64 or more."),
        ({"timeout": float("inf")}, "timeout is inf. Make it more than 0."),
    ],
)
def test_a_table_and_an_object_are_refused_alike(table, words):
    assert words in refusal(sandbox=table)
    with pytest.raises(InputError) as raised:
        Sandbox(**table)
    assert str(raised.value) == words


def test_a_model_that_is_made_in_python_is_checked_too():
    assert "effort cannot be 'hgh'. Did you mean 'high'?" in refusal([Model(GPT, effort="hgh")])


def test_a_misspelt_key_is_named_and_not_the_one_that_it_leaves_missing():
    assert "price.ouput is not a setting" in refusal(model={GPT: {"price": {"input": 1, "ouput": 2}}})


def test_numbers_of_other_libraries():
    assert Truncated(last=np.int64(2)).verbatim_turns == 2
    for value, fix in ((np.int64(0), "1 or more"), (Decimal(2), "an int or a float")):
        with pytest.raises(InputError, match=fix):
            Truncated(last=value)
