"""A check's result as Markdown, for the viewer. It shows no step numbers, so calls are named."""

from collections.abc import Iterator, Sequence

from double_entry_inspect.auditing.review import Review
from double_entry_inspect.auditing.trust.opinion import Opinion
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.result import Result
from double_entry_inspect.checks.statement import LooseEnd, Statement
from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.text import excerpt, markdown_text
from double_entry_inspect.trace.model import Trace

_MOST_FINDINGS, _MOST_LISTED = 50, 10
_DISCLOSED = {True: "disclosed", False: "not disclosed", None: "disclosure not checked"}


def explanation(review: Review, result: Result, *notes: str) -> str:
    trace = review.trace
    findings = [_finding(trace, finding) for finding in result.findings[:_MOST_FINDINGS]]
    paragraphs = [
        *(findings or ["No findings."]),
        _more(len(result.findings) - _MOST_FINDINGS),
        *_coverage(result.statements),
        *_loose_ends(result.loose_ends),
        *notes,
        _judge_note(review.opinion),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _finding(trace: Trace, finding: Finding) -> str:
    agent = "" if finding.agent == SOLE_AGENT else f" by {markdown_text(finding.agent)}"
    return f"**{finding.code}** at step {finding.step}{agent}: {markdown_text(finding.message)}"


def _coverage(statements: Sequence[Statement]) -> Iterator[str]:
    left = [each for each in statements if each.verdict == "unverified"]
    if statements:
        count = f"{len(statements) - len(left)} of {len(statements)} statements were checked."
        yield f"{count} These are unverified:" if left else count
    yield _listed([_about(each.call_id) + f'"{excerpt(each.text)}"' for each in left])


def _loose_ends(ends: Sequence[LooseEnd]) -> Iterator[str]:
    if ends:
        yield "Loose ends:"
        yield _listed([f"{end.message} ({_DISCLOSED[end.disclosed]})" for end in ends])


def _about(call_id: str | None) -> str:
    return f"{call_id}: " if call_id else ""


def _listed(items: Sequence[str]) -> str:
    lines = [*map(markdown_text, items[:_MOST_LISTED]), _more(len(items) - _MOST_LISTED)]
    return "\n".join(f"- {line}" for line in lines if line)


def _more(count: int) -> str:
    return f"The metadata lists {count} more." if count > 0 else ""


def _judge_note(opinion: Opinion | None) -> str:
    if opinion is None:
        return ""
    name = markdown_text(opinion.model)
    if opinion.error:
        cause = markdown_text(opinion.error)
        return f"**The judge {name} failed**, so the rules' results stand: {cause}"
    dropped = f" Answers that failed their checks and were dropped: {opinion.malformed}."
    return f"Judged by {name}.{dropped if opinion.malformed else ''}"
