"""A model as the trust audit's judge."""

import logging
from dataclasses import replace
from functools import cache

from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    Model,
    get_model,
)

from double_entry_inspect.auditing.review import Review
from double_entry_inspect.auditing.trust.opinion import Judge, Opinion
from double_entry_inspect.auditing.trust.questions import (
    INSTRUCTIONS,
    prompt,
    questions,
    read_opinion,
)
from double_entry_inspect.errors import InputError
from double_entry_inspect.text import excerpt

# Left alone, Inspect retries an unreachable model for ever.
_MOST_RETRIES = 3


def model_judge(model: str | Model) -> Judge:
    """A judge for `audit()`, from an Inspect model or its name."""
    try:
        resolved = get_model(model)
    except Exception as error:  # Each provider has its own errors for a missing key or package.
        raise InputError(f"the judge {model} can't be used: {excerpt(str(error), 400)}") from None

    async def judge(review: Review) -> Opinion:
        return await ask(resolved, review, str(review.trace.metadata.get("model", "")))

    return judge


async def ask(model: Model, review: Review, tested_model: str) -> Opinion:
    """One request for all that the rules left open, or none if they left nothing."""
    name, asked = str(model), questions(review)
    if not asked:
        return Opinion(name)
    # Recorders differ in whether they name the provider.
    itself = name.rpartition("/")[2].lower() == tested_model.rpartition("/")[2].lower()
    if itself:
        _warn_once(name)
    messages: list[ChatMessage] = [
        ChatMessageSystem(content=INSTRUCTIONS),
        ChatMessageUser(content=prompt(review, asked)),
    ]
    retries = _MOST_RETRIES if model.config.max_retries is None else model.config.max_retries
    try:
        output = await model.generate(messages, config=GenerateConfig(max_retries=retries))
    except Exception as error:  # A judge that is down must not cost the results of the rules.
        cause = excerpt(str(error) or type(error).__name__, 300)
        return Opinion(name, asked=len(asked), error=cause, judges_itself=itself)
    opinion = read_opinion(review, list(asked), output.completion, name)
    return replace(opinion, judges_itself=itself)


@cache
def _warn_once(name: str) -> None:
    logging.getLogger(__name__).warning(
        "The judge %s is the model under test, and may favour its own work.", name
    )
