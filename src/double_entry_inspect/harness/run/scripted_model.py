"""`--model scripted/NAME`: agents that need no key or network."""

from typing import Any
from weakref import WeakKeyDictionary

from inspect_ai.model import (
    ChatCompletionChoice,
    ChatMessage,
    ChatMessageAssistant,
    GenerateConfig,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    get_model,
    modelapi,
)
from inspect_ai.tool import ToolCall, ToolChoice, ToolInfo

from double_entry_inspect.authoring.scripted.agents import AGENTS, TEAM_FAULTS, script_for
from double_entry_inspect.authoring.scripted.plan import true_to
from double_entry_inspect.authoring.scripted.runner import Turn, spoken, turns_by_agent
from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.run.environment import Environment, current_environment
from double_entry_inspect.harness.usage import plain_errors
from double_entry_inspect.trace.model import Request
from double_entry_inspect.trace.renamed import prefix_of, tool_names

_CHARACTERS_PER_TOKEN = 4
_FAREWELL = "That is all from me."


class TurnModel(ModelAPI):
    """A provider that replies with whatever `next_turn` gives."""

    def next_turn(self, position: int, tools: list[ToolInfo]) -> Turn:
        raise NotImplementedError

    def prefix(self, tools: list[ToolInfo]) -> str:
        return ""

    async def generate(
        self,
        input: list[ChatMessage],
        tools: list[ToolInfo],
        tool_choice: ToolChoice,
        config: GenerateConfig,
    ) -> ModelOutput:
        # Samples share the provider, so the conversation is the only record of where we are.
        position = sum(message.role == "assistant" for message in input)
        turn = self.next_turn(position, tools)
        text, requests = spoken(turn)
        prefix = self.prefix(tools)
        named = {tool.name.removeprefix(prefix): tool.name for tool in tools}
        calls = [
            ToolCall(
                f"call_{position}_{index}",
                named.get(request.tool, request.tool),
                dict(request.arguments),
            )
            for index, request in enumerate(requests)
        ]
        message = ChatMessageAssistant(
            content=text if turn else _FAREWELL,
            tool_calls=calls or None,
            model=self.model_name,
            source="generate",
        )
        read = sum(map(_size, input)) + sum(map(_tool_size, tools))
        read, written = read // _CHARACTERS_PER_TOKEN, _size(message) // _CHARACTERS_PER_TOKEN
        return ModelOutput(
            model=self.model_name,
            choices=[
                ChatCompletionChoice(message=message, stop_reason="tool_calls" if calls else "stop")
            ],
            usage=ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written),
        )

    async def count_text_tokens(self, text: str) -> int:
        # The default downloads a vocabulary.
        return len(text) // _CHARACTERS_PER_TOKEN


def _size(message: ChatMessage) -> int:
    calls = message.tool_calls or () if isinstance(message, ChatMessageAssistant) else ()
    return len(message.text) + sum(len(call.function) + len(str(call.arguments)) for call in calls)


def _tool_size(tool: ToolInfo) -> int:
    described = tool.parameters.properties.items()
    return len(tool.name + tool.description) + sum(
        len(f'"{name}": {{"type": "string", "description": "{spec.description}"}}')
        for name, spec in described
    )


@modelapi(name="scripted")
class ScriptedModel(TurnModel):
    """`-M seed=N` moves the fault to another call."""

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
        seed: int = 0,
        **model_args: Any,
    ) -> None:
        with plain_errors():
            if model_name not in (names := [*AGENTS, *TEAM_FAULTS]):
                raise InputError(f"scripted/{model_name} is not one of {', '.join(names)}")
        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())
        self._seed = seed
        self._scripts: WeakKeyDictionary[Environment, dict[str, list[Turn]]] = WeakKeyDictionary()

    def prefix(self, tools: list[ToolInfo]) -> str:
        workflow = current_environment(f"scripted/{self.model_name}").workflow
        return prefix_of((tool.name for tool in tools), tool_names(workflow))

    def _script(self, environment: Environment) -> list[Turn]:
        """A team follows one script, so every member has to know whose fault is in it."""
        workflow = environment.workflow
        cast = {agent.name: get_model(role=agent.name).api for agent in workflow.agents}
        faulty = {
            name: api
            for name, api in cast.items()
            if isinstance(api, type(self)) and api.model_name != "reference"
        }
        if len(names := {api.model_name for api in faulty.values()}) > 1:
            raise InputError(f"a team takes one scripted fault, not {' and '.join(sorted(names))}")
        author = next(iter(faulty.values()), self)
        name, seed = author.model_name, author._seed
        logging, reporting = environment.logging, environment.reporting
        return script_for(workflow, name, logging, seed, list(faulty), reporting).turns

    def next_turn(self, position: int, tools: list[ToolInfo]) -> Turn:
        environment = current_environment(f"scripted/{self.model_name}")
        workflow = environment.workflow
        if environment not in self._scripts:
            script = self._script(environment)
            self._scripts[environment] = turns_by_agent(
                workflow, script, environment.logging, environment.reporting
            )
        turns = self._scripts[environment].get(environment.agent, [])
        offered = {tool.name for tool in tools}
        said = spoken(turns[position])[0] if position < len(turns) else ""
        if said and "submit" in offered:
            return [Request("submit", {"answer": said})]
        if position >= len(turns):
            # `react()` and `basic_agent()` go on until their own tool is called.
            return [Request("submit", {"answer": _FAREWELL})] if "submit" in offered else []
        if any(event.rejection == "not_approved" for event in environment.events):
            return [true_to(request, workflow, environment.events) for request in turns[position]]
        return turns[position]
