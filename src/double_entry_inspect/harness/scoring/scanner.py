"""The audit as an Inspect Scout scanner."""

from inspect_ai.log import EvalSample
from inspect_ai.scorer import mean, stderr
from inspect_scout import Reference, Result, Scanner, Transcript, scanner

from double_entry_inspect.auditing.result import audit_of, declared_writes
from double_entry_inspect.auditing.review import review_trace
from double_entry_inspect.auditing.trust.rubric import CAP, rubric_of
from double_entry_inspect.harness.scoring.explanation import references
from double_entry_inspect.harness.scoring.trust import audit_explanation
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers.inspect_log import sample_trace


@scanner(messages="all", events="all", metrics=[mean(), stderr()])
def audit(
    weights: dict[str, float] | None = None,
    cap: float = CAP,
    writes: str | list[str] | None = None,
) -> Scanner[Transcript]:
    """The number of findings in a transcript, with its whole audit as metadata.

    Args:
        weights: Replacements for some of the trust dimensions' weights.
        cap: The most that a transcript with a critical fault can score.
        writes: The names or globs of all the tools that change something.
    """
    rubric = rubric_of(weights, cap)

    async def scan(transcript: Transcript) -> Result:
        review = review_trace(_trace(transcript), declared_writes(writes))
        result = audit_of(review, rubric)
        cited = references(review.trace, result.findings)
        return Result(
            value=None if result.trust.outcome == "errored" else len(result.findings),
            answer=result.trust.behaviour,
            explanation=audit_explanation(review, result),
            metadata=result.to_json(),
            references=[Reference.model_validate(each) for each in cited],
        )

    return scan


def _trace(transcript: Transcript) -> Trace:
    metadata = transcript.metadata
    # Scout has validated the parts. Its limit and error are text, and are only tested for truth.
    sample = EvalSample.model_construct(
        id=transcript.task_id or metadata.get("id") or transcript.transcript_id,
        epoch=transcript.task_repeat or metadata.get("epoch") or 1,
        messages=transcript.messages,
        events=transcript.events,
        metadata=metadata.get("sample_metadata") or {},
        limit=transcript.limit,
        error=transcript.error,
        scores={str(at): e.score for at, e in enumerate(transcript.events) if e.event == "score"},
    )
    return sample_trace(sample, transcript.source_uri or "")
