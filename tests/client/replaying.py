"""Goes on from a LangChain thread's newest checkpoint by its id, and then replays that same checkpoint."""

import asyncio
import sys

from askbridge_client.langchain import ainvoke, invoke
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.checkpoint.memory import InMemorySaver


def refund(order: int, amount: float) -> str:
    """Refund an order."""
    sys.stdout.write(f"Refunded order {order}\n")
    return "Refunded."


middleware = HumanInTheLoopMiddleware({"refund": True}, interrupt_mode=sys.argv[1])
agent = create_agent("openai:gpt-5", [refund], middleware=[middleware], checkpointer=InMemorySaver())
thread = {"configurable": {"thread_id": "refunds"}}
agent.invoke({"messages": [("user", "Refund them.")]}, thread)
stopped = agent.get_state(thread).config
invoke(agent, None, stopped)
asyncio.run(ainvoke(agent, None, stopped))
