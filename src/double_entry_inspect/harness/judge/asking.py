"""Put a run's questions to a model."""

import logging
from dataclasses import replace
from functools import cache

from dotenv import find_dotenv, load_dotenv
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelOutput,
    ResponseSchema,
    get_model,
)
from inspect_ai.util import json_schema

from double_entry_inspect.auditing.review import Review
from double_entry_inspect.auditing.trust.opinion import Judge, Opinion
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.judge.answers import Marker, Marking
from double_entry_inspect.harness.judge.form import INSTRUCTIONS, Form, correction
from double_entry_inspect.harness.judge.questions import papers
from double_entry_inspect.text import excerpt

# Left alone, Inspect retries an unreachable model for ever.
_MOST_RETRIES = 3


class _Unanswered(Exception):
    """The judge is down, or refuses the request."""


def judge_model(judge: object) -> Model:
    if not isinstance(judge, str | Model) or not str(judge).strip():
        raise InputError(f"judge={judge} is not a model's name, such as openai/gpt-5")
    # Inspect reads .env only once an eval starts.
    load_dotenv(find_dotenv(usecwd=True))
    try:
        return get_model(judge)
    except Exception as error:  # Each provider has its own errors for a missing key or package.
        raise InputError(f"the judge {judge} can't be used: {excerpt(str(error), 400)}") from None


def model_judge(model: str | Model) -> Judge:
    """A judge for `audit()`, from an Inspect model or its name."""
    resolved = judge_model(model)

    async def judge(review: Review) -> Opinion:
        return await ask(resolved, review, str(review.trace.metadata.get("model", "")))

    return judge


async def ask(model: Model, review: Review, tested_model: str) -> Opinion:
    """The model's checked answers to all that the rules left open. An outage is no exception."""
    name, asked = str(model), papers(review.with_opinion(None))
    # Recorders differ in whether they name the provider.
    itself = name.rpartition("/")[2].lower() == tested_model.rpartition("/")[2].lower()
    if itself:
        warn_once(f"The judge {name} is the model under test, and may favour its own work.")
    outputs: list[ModelOutput] = []
    marking, dropped, error = Marking(), 0, None
    try:
        for paper in asked:
            marker = Marker(paper, marking)
            messages: list[ChatMessage] = [
                ChatMessageSystem(content=INSTRUCTIONS),
                ChatMessageUser(content=paper.prompt()),
            ]
            for _ in range(2):
                outputs.append(await _generate(model, messages))
                reply = outputs[-1].completion
                if not (problems := marker.mark(reply)):
                    break
                said = ChatMessageAssistant(content=reply.strip() or "(nothing)")
                messages = [*messages, said, ChatMessageUser(content=correction(problems))]
            dropped += len(problems)
    except _Unanswered as cause:
        error = str(cause)
    used = [output.usage for output in outputs if output.usage]
    opinion = Opinion(name, marking.rulings, marking.ratings, marking.outcome, error=error)
    return replace(
        opinion,
        asked=sum(map(len, asked)),
        malformed=dropped,
        judges_itself=itself,
        requests=len(outputs),
        input_tokens=sum(each.total_tokens - each.output_tokens for each in used),
        output_tokens=sum(each.output_tokens for each in used),
    )


async def _generate(model: Model, messages: list[ChatMessage], plain: bool = False) -> ModelOutput:
    """With structured output or, if the provider refuses that, by the instructions alone."""
    retries = _MOST_RETRIES if model.config.max_retries is None else model.config.max_retries
    config = GenerateConfig(max_retries=retries, response_schema=None if plain else _schema())
    try:
        output = await model.generate(messages, config=config)
    except Exception as error:  # A judge that is down must not cost the results of the rules.
        is_outage = hasattr(error, "last_attempt")  # Inspect has used up its retries.
        if not (plain or is_outage):
            return await _generate(model, messages, plain=True)
        cause = error.__cause__ or error
        raise _Unanswered(excerpt(str(cause) or type(cause).__name__, 300)) from None
    if output.choices and output.stop_reason == "model_length":
        raise _Unanswered("the run is too long for its context window")
    return output


@cache
def _schema() -> ResponseSchema:
    return ResponseSchema(name="verdicts", json_schema=json_schema(Form), strict=True)


@cache
def warn_once(message: str) -> None:
    logging.getLogger(__name__).warning("%s", message)
