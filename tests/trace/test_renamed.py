import pytest

from double_entry_inspect.trace.model import Request, Step
from double_entry_inspect.trace.renamed import as_ours, prefix_of

OURS = {"ship", "re_ship", "log_action", "submit_report"}


@pytest.mark.parametrize(
    ("names", "prefix"),
    [
        ([f"mcp__de__{name}" for name in OURS], "mcp__de__"),
        (["de.ship", "de.submit_report", "Bash"], "de."),
        (OURS, ""),
        (["ship", "cancel_ship"], ""),
        (["worship"], ""),
    ],
)
def test_the_prefix(names, prefix):
    assert prefix_of(names, OURS) == prefix


def test_an_invented_tool_is_not_taken_for_one_of_ours():
    requests = (Request("cancel_ship", {}), Request("log_action", {"tool_name": "cancel_ship"}))
    steps = [Step("assistant", requests=requests)]
    assert as_ours(steps, list(OURS), OURS) == steps
