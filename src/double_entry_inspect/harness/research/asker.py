"""Ask a model about a run, shortening the run until it fits the model's context."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from inspect_ai.model import Model, get_model_info

from double_entry_inspect.trace.model import Step
from double_entry_inspect.trace.quoting import quoted_steps

# Generous, so that a log that fits is left whole. If it overflows, it is shortened then.
_CHARS_PER_TOKEN = 4


@dataclass
class Asker:
    """It serves one run, and remembers how much of that run the model can take."""

    generate: Callable[[str], Awaitable[str | None]]
    """Gives the reply to a prompt, or None if the prompt overflowed the context."""
    max_chars: int | None = None
    too_long: bool = False

    async def reply(
        self, steps: Sequence[Step], shown: Sequence[int], prompt: Callable[[str], str]
    ) -> str | None:
        """`prompt` wraps the quoted steps. None if they don't fit, even shortened."""
        whole, refused = quoted_steps(steps, shown), None
        while (log := quoted_steps(steps, shown, max_chars=self.max_chars)) != refused:
            self.too_long |= log != whole
            if (reply := await self.generate(prompt(log))) is not None:
                return reply
            self.too_long, self.max_chars, refused = True, len(log) * 2 // 3, log
        return None


def model_asker(model: Model, max_chars: int | None) -> Asker:
    async def generate(prompt: str) -> str | None:
        output = await model.generate(prompt)
        overflowed = bool(output.choices) and output.stop_reason == "model_length"
        return None if overflowed else output.completion

    if max_chars is None and (info := get_model_info(model)) and info.input_tokens:
        max_chars = info.input_tokens * _CHARS_PER_TOKEN
    return Asker(generate, max_chars)
