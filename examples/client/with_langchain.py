"""A LangChain agent whose refunds need an approval. Stop it while it waits, and it goes on from its checkpoint.

python with_langchain.py [batched|per_call] [DECISION ...]
"""

import sys

from askbridge_client.langchain import invoke
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.checkpoint.sqlite import SqliteSaver


def refund(order: int, amount: float) -> str:
    """Refund an order."""
    print(f"Refunded {amount:g} for order {order}", flush=True)
    return "Refunded."


mode, *decisions = sys.argv[1:] or ["batched"]
rules = {"refund": {"allowed_decisions": decisions or ["approve", "edit", "reject"]}}
with SqliteSaver.from_conn_string("checkpoints.db") as checkpoints:
    middleware = HumanInTheLoopMiddleware(rules, interrupt_mode=mode)
    agent = create_agent("openai:gpt-5", [refund], middleware=[middleware], checkpointer=checkpoints)
    config = {"configurable": {"thread_id": "refunds"}}
    task = (
        None if agent.get_state(config).next else {"messages": [("user", "Refund the orders that were charged twice.")]}
    )
    result = invoke(agent, task, config, expires_in=3_600)
print(result["messages"][-1].text)
