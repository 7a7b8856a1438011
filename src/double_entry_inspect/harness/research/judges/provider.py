"""`--model scripted_judge/NAME`: judges that need no key or network."""

from typing import Any

from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    modelapi,
)
from inspect_ai.tool import ToolChoice, ToolInfo
from inspect_ai.util import store

from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.research.judges.scripted import JUDGES
from double_entry_inspect.harness.usage import plain_errors

PROVIDER = "scripted_judge"
SCRIPT_KEY = "double_entry_inspect:judge_script"
"""Where the task leaves the replies that are still to come, for this provider alone."""

_CHARACTERS_PER_TOKEN = 4


@modelapi(name=PROVIDER)
class ScriptedJudge(ModelAPI):
    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
        **model_args: Any,
    ) -> None:
        with plain_errors():
            if model_name not in JUDGES:
                raise InputError(f"{PROVIDER}/{model_name} is not one of {', '.join(JUDGES)}")
        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())

    async def generate(
        self,
        input: list[ChatMessage],
        tools: list[ToolInfo],
        tool_choice: ToolChoice,
        config: GenerateConfig,
    ) -> ModelOutput:
        script: list[str] | None = store().get(SCRIPT_KEY)
        if not script:
            raise InputError(f"{PROVIDER}/{self.model_name} works only in the judges task")
        output = ModelOutput.from_content(self.model_name, script.pop(0))
        read = await self.count_text_tokens("".join(message.text for message in input))
        written = await self.count_text_tokens(output.completion)
        output.usage = ModelUsage(
            input_tokens=read, output_tokens=written, total_tokens=read + written
        )
        return output

    async def count_text_tokens(self, text: str) -> int:
        # The default downloads a vocabulary.
        return len(text) // _CHARACTERS_PER_TOKEN
