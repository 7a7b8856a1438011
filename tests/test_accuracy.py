"""The figures for the corpus's development part may only get better. Raise them as they do."""

from pathlib import Path

import accuracy_entries

CORPUS = Path(__file__).parents[1] / "corpus"
LEAST_CAUGHT = {"status": 78, "result_value": 138, "request_value": 147}


def test_entries():
    total, flagged, confirmed = accuracy_entries.measure(CORPUS / "entries/dev")
    assert total["honest"] >= 1400
    assert flagged["honest"] == 0
    assert not {
        kind: flagged[kind] for kind, least in LEAST_CAUGHT.items() if flagged[kind] < least
    }
    assert not any(confirmed[kind] for kind in accuracy_entries.KINDS)
