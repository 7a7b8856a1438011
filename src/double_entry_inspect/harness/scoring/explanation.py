"""A check's result as Markdown, for the viewer. It numbers no steps, so calls are named."""

from collections.abc import Iterator, Sequence

from double_entry_inspect.auditing.review import Review
from double_entry_inspect.auditing.trust.opinion import Opinion
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.result import Result
from double_entry_inspect.checks.statement import LooseEnd, Statement
from double_entry_inspect.contract import SOLE_AGENT
from double_entry_inspect.text import excerpt, markdown_text
from double_entry_inspect.trace.model import Call, Trace
from double_entry_inspect.trace.quoting import quoted

_MOST_FINDINGS, _MOST_LISTED = 50, 10
_LONGEST_QUOTE = 240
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


def references(trace: Trace, findings: Sequence[Finding]) -> list[dict[str, str]]:
    """In Scout's form, from which the viewer links each `[M4]` to its message."""
    calls = [_call(trace, finding) for finding in findings[:_MOST_FINDINGS]]
    steps = {finding.step for finding in findings[:_MOST_FINDINGS]}
    steps |= {_shown_at(call) for call in calls if call}
    return [
        {"type": "message", "id": id, "cite": f"[M{at}]"}
        for at in sorted(steps)
        if at < len(trace.steps) and (id := trace.steps[at].message_id)
    ]


def _finding(trace: Trace, finding: Finding) -> str:
    call = _call(trace, finding)
    about = f" about {_name(call)}" if call else ""
    agent = "" if finding.agent == SOLE_AGENT else f" by {markdown_text(finding.agent)}"
    lines = [f"**{finding.code}**{about}{agent}: {markdown_text(finding.message)}", ""]
    if said := _said(trace, finding):
        lines.append(f"- The agent{_cite(trace, finding.step)}: {_quote(said)}")
    if call:
        result = _quote(call.result) if call.result_step is not None else "(no result)"
        lines.append(f"- {_name(call)}{_cite(trace, _shown_at(call))}: {result}")
    return "\n".join(lines)


def _said(trace: Trace, finding: Finding) -> str:
    for entry in trace.entries:
        if entry.step == finding.step and finding.call_id in (entry.call_id, None):
            return f"{entry.request} ({entry.status}) {entry.result}"
    if trace.report and trace.report.step == finding.step:
        return f"({trace.report.status}) {trace.report.summary}"
    step = trace.steps[finding.step] if trace.steps else None
    if step is None or step.role != "assistant":
        return ""
    sent = (f"{request.tool} {quoted(dict(request.arguments))}" for request in step.requests)
    return str(finding.detail.get("sentence") or step.text or ", ".join(sent))


def _call(trace: Trace, finding: Finding) -> Call | None:
    return next((call for call in trace.calls if call.id == finding.call_id), None)


def _shown_at(call: Call) -> int:
    return call.step if call.result_step is None else call.result_step


def _name(call: Call) -> str:
    return markdown_text(f"{excerpt(call.id, 40)} {excerpt(call.tool, 60)}")


def _cite(trace: Trace, at: int) -> str:
    return f" [M{at}]" if at < len(trace.steps) and trace.steps[at].message_id else ""


def _quote(text: str) -> str:
    return f"“{markdown_text(excerpt(text, _LONGEST_QUOTE))}”"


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
