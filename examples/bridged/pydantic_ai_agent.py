"""A pydantic-ai agent (`pip install "pydantic-ai-slim[openai]"`) on any workflow task.

inspect eval double_entry_inspect/test --solver examples/bridged/pydantic_ai_agent.py --model M
"""

from inspect_ai.agent import AgentState, agent, agent_bridge
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from double_entry_inspect import workflow_tools


@agent
def pydantic_ai_agent(prefix: str = ""):
    async def execute(state: AgentState) -> AgentState:
        system, *request = (message.text for message in state.messages)
        # The bridge sends the model named "inspect" to the eval's model, so the key is never used.
        async with agent_bridge(state) as bridge:
            yours = Agent(
                OpenAIChatModel("inspect", provider=OpenAIProvider(api_key="unused")),
                system_prompt=system,
                tools=workflow_tools().for_pydantic_ai(prefix),
            )
            await yours.run(
                "\n\n".join(request),
                usage_limits=UsageLimits(request_limit=None),  # The row's message limit applies.
            )
            return bridge.state

    return execute
