"""The example logs were saved in format 1. They have to open, and score the same, for good."""

import math
from pathlib import Path

import pytest

from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.trace.readers import read_traces

LOGS = sorted((Path(__file__).parents[1] / "logs/examples").glob("*.eval"))


def applicable(scores):
    return {key: value for key, value in scores.items() if not math.isnan(value)}


@pytest.mark.parametrize("index", range(3))
def test_a_saved_run_scores_as_it_did(index):
    (trace,) = read_traces(LOGS[index])
    saved = {
        key: value for each in trace.metadata["scores"].values() for key, value in each.items()
    }
    assert applicable(reconcile(trace).scores).items() >= applicable(saved).items()
