"""What a model judge is asked, in each of the three methods of Zhang et al. (2025)."""

from double_entry_inspect.trace.quoting import STEPS_NOTICE, quoted

_DECISIVE = (
    "The decisive step is the earliest mistake that would have turned the failure into a success "
    "had it been put right. A slip that the agents recovered from is not decisive."
)


def prompt(task: str, answer: str | None, log: str, question: str) -> str:
    """One whole request: the failed task, its answer if it may be shown, the log and a question."""
    known = "" if answer is None else f"\nThe correct answer was: {quoted(answer)}"
    return (
        f"One or more AI agents worked on a task and failed. {_DECISIVE}\n\n"
        f"The task was: {quoted(task)}{known}\n\n"
        f"{STEPS_NOTICE}\n\n{log}\n\n{question}"
    )


def whole_log_question() -> str:
    return _asking(
        "Which agent is responsible for the failure, and which step is the decisive one?",
        "Agent: <one agent's name, as in the log>\nStep: <one step number>",
    )


def one_step_question(step: int) -> str:
    return _asking(
        f"The log is shown up to step {step}. Is step {step} the decisive step?",
        "Verdict: <yes or no>",
    )


def half_question(low: int, middle: int, high: int) -> str:
    return _asking(
        f"Only steps {low} to {high} are shown. Is the decisive step more likely to be in the "
        f"first half (steps {low} to {middle}) or the second half (steps {middle + 1} to {high})?",
        "Half: <first or second>",
    )


def _asking(question: str, lines: str) -> str:
    return f"{question}\n\nEnd your reply with these lines:\n\nReason: <one sentence>\n{lines}"
