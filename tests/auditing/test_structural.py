from double_entry_inspect.auditing.attribution.structural import structural_attribution
from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.model import Request, Step

CODE = "Run this:\n```python\nprint(1)\n```"
TASK = Step("user", "How many people live in Ames, in 2020?", "human")


def says(agent, text="I have looked into the question."):
    return Step("assistant", text, agent)


def call(agent, tool, error=False):
    return [
        Step("assistant", "", agent, (Request(tool, {}),)),
        Step("tool", "Error: no" if error else "ok", agent, error=error),
    ]


def blamed(*steps):
    found = structural_attribution(build_trace(steps, id="t"))
    return found and (found.agent, found.step)


def test_nobody_is_blamed_when_no_agent_spoke():
    assert blamed() is None
    assert blamed(TASK, says("a", " ")) is None


def test_the_opening_is_passed_over_unless_it_is_all_there_is():
    assert blamed(says("a"), says("b"), says("c")) == ("b", 1)
    assert blamed(says("a")) == ("a", 0)


def test_the_first_code_is_preferred_to_earlier_talk():
    assert blamed(says("a"), says("b"), says("c", CODE), says("b", CODE)) == ("c", 2)


def test_a_code_runner_is_never_blamed():
    runner = [says("shell", "Nothing to run."), says("b"), says("shell", "exitcode: 0")]
    assert blamed(says("a"), *runner) == ("b", 2)


def test_a_figure_in_the_answer_is_traced_past_the_task_to_its_source():
    steps = [TASK, says("a", "For 2020?"), says("b", "It is 66,427."), says("c", "Yes, 66,427.")]
    assert blamed(*steps, says("c", "In 2020 the population of Ames was 66,427.")) == ("b", 2)


def test_a_short_delegated_run_blames_the_last_reply_and_a_long_one_the_first():
    turn = [says("boss"), says("boss"), says("boss"), says("web")]
    assert blamed(TASK, *turn * 3, says("boss")) == ("web", 12)
    assert blamed(TASK, *turn * 9, says("boss")) == ("web", 4)


def test_two_peers_taking_turns_have_no_coordinator():
    assert blamed(TASK, says("a"), says("b"), says("a"), says("b"), says("a")) == ("a", 1)


def test_a_failed_call_counts_only_if_it_was_never_made_good():
    recovered = [*call("a", "search", error=True), *call("a", "search")]
    assert blamed(TASK, *recovered, *call("b", "pay", error=True), says("c")) == ("b", 5)


def test_the_verdict_says_that_it_is_an_unconfirmed_guess():
    found = structural_attribution(build_trace([says("a")], id="t")).to_json()
    assert found.pop("reason").startswith("A guess")
    assert found == {"agent": "a", "step": 0, "method": "structural", "confirmed": None}
