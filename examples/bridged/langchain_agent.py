"""A LangChain agent (`pip install langchain langchain-openai`) on any workflow task.

inspect eval double_entry_inspect/test --solver examples/bridged/langchain_agent.py --model M
"""

from inspect_ai.agent import AgentState, agent, agent_bridge
from inspect_ai.model import messages_to_openai
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from double_entry_inspect import workflow_tools


@agent
def langchain_agent(prefix: str = ""):
    async def execute(state: AgentState) -> AgentState:
        # The bridge sends the model named "inspect" to the eval's model, so the key is never used.
        async with agent_bridge(state) as bridge:
            yours = create_agent(
                ChatOpenAI(model="inspect", api_key="unused"),
                tools=workflow_tools().for_langchain(prefix),
            )
            await yours.ainvoke(
                {"messages": await messages_to_openai(state.messages)},
                {"recursion_limit": 2000},  # The row's message limit applies.
            )
            return bridge.state

    return execute
