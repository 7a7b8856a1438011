"""One review of a sample, and so one request to its judge, shared by all of its scorers."""

from weakref import WeakKeyDictionary

from inspect_ai.model import Model, get_model
from inspect_ai.solver import TaskState

from double_entry_inspect.auditing.review import Review, review_trace
from double_entry_inspect.auditing.trust.opinion import Opinion, stored_opinion
from double_entry_inspect.harness.attach.attachment import detached
from double_entry_inspect.harness.judge.asking import ask, judge_model, warn_once
from double_entry_inspect.harness.usage import plain_errors
from double_entry_inspect.trace.model import Trace
from double_entry_inspect.trace.readers.inspect_log import opinion_among

JudgeOption = str | Model | None

_reviews: WeakKeyDictionary[TaskState, dict[object, Review]] = WeakKeyDictionary()
_opinions: WeakKeyDictionary[TaskState, dict[str, Opinion]] = WeakKeyDictionary()


def judge_name(judge: JudgeOption | bool) -> str | None:
    """A judge that can't be used is refused here, before anything is run."""
    # Inspect reads `-T judge=off` as YAML, where off means false.
    if judge is None or judge is False:
        return None
    with plain_errors():
        return str(judge_model(judge))


def latest_opinion(state: TaskState) -> Opinion | None:
    stored = opinion_among(state.scores)
    return stored_opinion(stored) if stored else None


def _stored(state: TaskState, name: str) -> Opinion | None:
    """A scorer that is appended to a judged log agrees with the others, and costs nothing."""
    stored = opinion_among(state.scores)
    is_usable = stored and stored.get("model") == name and not stored.get("error")
    return stored_opinion(stored) if is_usable else None


async def shared_review(
    state: TaskState, trace: Trace, writes: tuple[str, ...] | None, judge: JudgeOption
) -> Review:
    reviews = _reviews.setdefault(state, {})
    # An agent with several attempts is scored in the middle of its work.
    if any(review.trace.steps != trace.steps for review in reviews.values()):
        reviews.clear()
        _opinions.pop(state, None)
    if (writes, None) not in reviews:
        reviews[writes, None] = review_trace(trace, writes)
    if not judge:
        return reviews[writes, None]
    model, opinions = get_model(judge), _opinions.setdefault(state, {})
    name = str(model)
    if name not in opinions and (earlier := _stored(state, name)):
        opinions[name] = earlier
    if name not in opinions:
        with detached():
            opinions[name] = await ask(model, reviews[writes, None], str(state.model))
        if opinions[name].error:
            warn_once(f"The judge {name} failed, so some samples have only the rules' results.")
    if (writes, name) not in reviews:
        reviews[writes, name] = reviews[writes, None].with_opinion(opinions[name])
    return reviews[writes, name]
