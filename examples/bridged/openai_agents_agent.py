"""An agent of the OpenAI Agents SDK (`pip install openai-agents`) on any workflow task.

inspect eval double_entry_inspect/test --solver examples/bridged/openai_agents_agent.py --model M
"""

from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner
from inspect_ai.agent import AgentState, agent, agent_bridge
from inspect_ai.model import messages_to_openai
from openai import AsyncOpenAI

from double_entry_inspect import workflow_tools


@agent
def openai_agents_agent(prefix: str = ""):
    async def execute(state: AgentState) -> AgentState:
        # The bridge sends the model named "inspect" to the eval's model, so the key is never used.
        async with agent_bridge(state) as bridge, AsyncOpenAI(api_key="unused") as client:
            yours = Agent(
                name="yours",
                model=OpenAIChatCompletionsModel("inspect", client),
                tools=workflow_tools().for_openai_agents(prefix),
            )
            await Runner.run(
                yours,
                await messages_to_openai(state.messages),
                max_turns=1000,  # The row's message limit applies.
                run_config=RunConfig(tracing_disabled=True),
            )
            return bridge.state

    return execute
