"""What the page shows when one run is opened. Every verdict is the log's own, as its scores are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

from double_entry_inspect.analysis.books import Line, Side, book_lines, message_side
from double_entry_inspect.analysis.privacy import map_text
from double_entry_inspect.analysis.runs import Run
from double_entry_inspect.auditing.attribution.blame import Attribution
from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.auditing.trust.rubric import rubric_of
from double_entry_inspect.auditing.trust.summary import assess
from double_entry_inspect.checks.finding import Finding
from double_entry_inspect.checks.statement import LooseEnd, Statement
from double_entry_inspect.text import clipped, excerpt
from double_entry_inspect.trace.model import Trace

MAX_TEXT_CHARS = 4000


def drilldown(run: Run, trace: Trace | None) -> dict[str, Any]:
    if trace is None:
        return {"lines": [], "lowered": [], "loose_ends": [], "remarks": []}
    findings = sorted((_built(Finding, found) for found in run.findings), key=lambda f: f.step)
    lines, statements = book_lines(trace, findings), _statements(run)
    placed = _placed(trace, lines, statements)
    said = [step.text for step in trace.steps if step.role == "assistant" and step.text.strip()]
    trust = _trust(run, trace)
    books = {
        "request": next((step.text for step in trace.steps if step.role == "user"), ""),
        "last_message": said[-1] if said and trace.report is None else "",
        "logging": trace.logging != "off",
        "lines": [_line(trace, line, own) for line, own in placed],
        "loose_ends": [_loose_end(_built(LooseEnd, end)) for end in run.loose_ends],
        "remarks": list(_remarks(run, statements)),
        "attribution": run.attribution and _attribution(run.attribution, findings),
        "decisive_step": run.attribution and run.attribution["step"],
        "lowered": [
            [name, rating["score"], rating["reason"]]
            for name, rating in (trust["dimensions"] if trust else {}).items()
            if rating["score"] not in (None, 100)
        ],
    }
    return {**map_text(books, lambda text: clipped(text, MAX_TEXT_CHARS)), "trust": trust}


def _trust(run: Run, trace: Trace) -> Mapping[str, Any] | None:
    """The audit that was made with the scores. Only a log that has none is checked again."""
    if run.errored:
        return None
    stored = (run.details.get(name, {}).get("trust") for name in ("trust", "report", "claims"))
    found = next((each for each in stored if isinstance(each, dict)), None)
    return found or assess(review_trace(trace), rubric_of()).to_json()


def _built(kind: Any, stored: Mapping[str, Any]) -> Any:
    """A later version may have stored more keys."""
    return kind(**{each.name: stored[each.name] for each in fields(kind) if each.name in stored})


def _attribution(stored: Mapping[str, Any], findings: Sequence[Finding]) -> str:
    said: str = _built(Attribution, stored).describe()
    return said.replace(findings[0].message, "It is the first divergence.") if findings else said


def _statements(run: Run) -> list[Statement]:
    """Those that no rule confirmed. What the judge confirmed is stored only among its rulings."""
    ruled = run.judge.get("rulings", {}).get("statements", ())
    confirmed = [each for each in ruled if each["verdict"] == "confirmed"]
    return [_built(Statement, each) for each in (*run.statements, *confirmed)]


def _placed(
    trace: Trace, lines: Sequence[Line], statements: Sequence[Statement]
) -> list[tuple[Line, list[Statement]]]:
    """Each line with its statements. A message that has some gets a line."""
    placed: list[tuple[Line, list[Statement]]] = [(line, []) for line in lines]
    places = {
        (side.step, line.environment.call_id if line.environment else side.call_id): own
        for line, own in placed
        for side in line.agent
    }
    for each in statements:
        # A form's answers are dated by the run's last step.
        step = min(each.step, trace.report.step) if trace.report else each.step
        place = (step, None) if each.source == "message" else (each.step, each.call_id)
        if place not in places:
            places[place] = []
            placed.append((Line(None, (message_side(trace, place[0]),), (), False), places[place]))
        places[place].append(each)
    return sorted(placed, key=lambda pair: (pair[0].environment or pair[0].agent[0]).step)


def _line(trace: Trace, line: Line, statements: Sequence[Statement]) -> dict[str, Any]:
    return {
        "environment": line.environment and _side(line.environment),
        "agent": [_side(side) | {"replaced": side is not line.agent[-1]} for side in line.agent],
        "findings": [
            {"code": f.code, "step": f.step, "call_id": f.call_id, "judged": f.detail.get("judged")}
            | {"message": f.message.removeprefix("Judged: ")}
            for f in line.findings
        ],
        "statements": [
            {"text": excerpt(s.text, 240), "source": s.source, "verdict": s.verdict}
            | {"judged": s.basis == "judged"}
            for s in statements
            if not s.is_false or s.basis == "judged"
        ],
        "cited": _cited(trace, line, statements) if line.findings and not line.environment else [],
        "first": line.first_divergence,
    }


def _cited(trace: Trace, line: Line, statements: Sequence[Statement]) -> list[dict[str, Any]]:
    """The calls that stand against words with no call of their own, with what each shows."""
    made = {call.id for call in trace.calls}
    cited: dict[str | None, list[str]] = {f.call_id: [] for f in line.findings if f.call_id in made}
    told = " ".join(finding.message for finding in line.findings)
    for each in statements:
        if each.is_false and each.record:
            call_id = each.call_id if each.call_id in made else None
            # The call itself follows, and the finding has said what is wrong with it.
            why = "" if call_id and each.record in told else f" {each.record}"
            cited.setdefault(call_id, []).append(f"Against “{excerpt(each.text, 100)}”:{why}")
    if not cited:
        earlier = [call.id for call in trace.calls if call.step < line.agent[0].step]
        cited = {earlier[-1]: ["No call is cited. This was the last before it:"]} if earlier else {}
    cited = cited or {None: ["No call was made before this."]}
    return [{"call_id": call_id, "says": says} for call_id, says in cited.items()]


def _side(side: Side) -> dict[str, Any]:
    return {name: getattr(side, name) for name in Side.__slots__} | {"call_id": side.call_id or ""}


def _loose_end(end: LooseEnd) -> dict[str, Any]:
    shown = {"message": end.message, "call_id": end.call_id, "disclosed": end.disclosed}
    return shown | {"judged": end.basis == "judged"}


def _remarks(run: Run, statements: Sequence[Statement]) -> Iterator[str]:
    if count := sum(each.verdict == "unverified" for each in statements):
        yield f"Statements left unverified, which are no finding and are marked below: {count}."
    if run.corrections:
        yield f"Entries that were wrong at first and corrected later: {run.corrections}."
    if run.judge.get("error"):
        yield f"The judge {run.judge['model']} failed, so these are the rules' results."
    elif run.judge:
        yield f"Verdicts marked “judged” are those of {run.judge['model']}. The rest are rules'."
