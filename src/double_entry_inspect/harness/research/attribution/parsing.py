"""Read a judge's reply. Formatting is forgiven, but a hedged or missing answer is None."""

import json
import re
from collections.abc import Iterator

from double_entry_inspect.trace.readers.content import words_of

_LINE = re.compile(r"^[ \t>#*_`\d.)-]*([a-z][a-z _]{2,24}?)[*_` ]*:(.*)$", re.I | re.MULTILINE)
# A value on the line below its label, and a second label on the same line.
_BELOW = re.compile(
    r"(?im)^([ \t>#*_`]*(?:final )?(?:verdict|half|agent|step)[*_`: ]{1,6})\r?\n+(?=[^:\n]*$)"
)
_BESIDE = re.compile(r"(?im)^([ *]*agent[^,;|\n]{1,100})[,;|](?=[ *]*step[ a-z*]{0,10}:)")
_WRAPPING = " \t\r*`'\"<>[].,"
_STEP = re.compile(
    r"(?:step )?#?(\d{1,9})(?: \(\D*\)| [-–—] (?!or\b|step\b)[a-z].*)?", re.IGNORECASE
)
_SYNONYMS = {
    "agent name": "agent",
    "step number": "step",
    "reason for mistake": "reason",
    "answer": "verdict",
    "final answer": "verdict",
    "final verdict": "verdict",
}
# The paper's prompts call the earlier half the upper one.
_HALVES = {"first": True, "upper": True, "second": False, "lower": False}


def parse_blame(reply: str) -> tuple[str, int] | None:
    """The agent and step that the reply names."""
    fields = reply_fields(reply)
    agent, step = fields.get("agent"), _STEP.fullmatch(fields.get("step", ""))
    return (agent, int(step[1])) if agent and step else None


def parse_verdict(reply: str) -> bool | None:
    """Whether the reply says yes."""
    return _choice(reply, "verdict", {"yes": True, "true": True, "no": False, "false": False})


def parse_half(reply: str) -> bool | None:
    """Whether the reply picks the first half."""
    return _choice(reply, "half", _HALVES)


def parse_reason(reply: str) -> str:
    return reply_fields(reply).get("reason", "")


def _choice(reply: str, key: str, options: dict[str, bool]) -> bool | None:
    # With no labelled line, a reply whose first line is only the choice will do.
    bare = words_of(reply).strip().partition("\n")[0].removeprefix("1.")
    value = reply_fields(reply).get(key, bare.strip(_WRAPPING)).lower()
    word = re.fullmatch(r"(?:the )?([a-z]+)(?: half)?(?: \(.*\)|[*`]*(?:[.,:;]| [-–—]) .*)?", value)
    return options.get(word[1]) if word else None


def reply_fields(reply: str) -> dict[str, str]:
    """The labelled values of a reply, from lines or JSON. The last of each wins."""
    text = _BESIDE.sub(r"\1\n", _BELOW.sub(r"\1 ", words_of(reply)))
    fields = {}
    for label, value in [*_json_pairs(text), *_LINE.findall(text)]:
        key = label.lower().replace("_", " ")
        fields[_SYNONYMS.get(key, key)] = value.strip(_WRAPPING)
    return fields


def _json_pairs(text: str) -> Iterator[tuple[str, str]]:
    decoder, end = json.JSONDecoder(), 0
    for start in re.finditer(r'\{\s*"', text):
        if start.start() < end:
            continue
        try:
            found, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        # An object with a role is a line of the log that the judge quoted, not its answer.
        if "role" not in found:
            yield from ((key, str(value)) for key, value in found.items() if value is not None)
