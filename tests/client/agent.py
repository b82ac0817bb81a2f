"""An agent with one tool, `refund`, which prints what it gets:  python agent.py FRAMEWORK TOOL"""

import asyncio
import json
import sys
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, field_validator

framework, kind = sys.argv[1:]


def got(**arguments):
    sys.stdout.write(f"Got {json.dumps(arguments)}\n")
    return "Refunded."


def in_cents(amount: Annotated[int, AfterValidator(lambda euros: euros * 100)], currency: str = "EUR") -> str:
    """Refund an order."""
    return got(amount=amount, currency=currency)


def capped(amount: Annotated[int, AfterValidator(lambda euros: min(euros, 500))], currency: str = "EUR") -> str:
    """Refund an order."""
    return got(amount=amount, currency=currency)


class Payment(BaseModel):
    amount: int
    to: str = Field("the customer", exclude=True)


def hidden(payment: Payment) -> str:
    """Refund an order."""
    return got(amount=payment.amount, to=payment.to)


def anything(given: Any) -> str:
    """Refund an order."""
    return got(given=given)


refund = {"in_cents": in_cents, "capped": capped, "hidden": hidden}.get(kind, anything)
refund.__name__ = "refund"

if framework == "pydantic_ai":
    from askbridge_client.pydantic_ai import approvals
    from pydantic_ai import Agent

    agent = Agent("openai-chat:gpt-5", capabilities=[approvals(session="s")])
    agent.tool_plain(requires_approval=True)(refund)
    agent.run_sync("Refund them.")
elif framework == "openai_agents":
    from agents import Agent, HostedMCPTool, function_tool
    from askbridge_client.openai_agents import run

    tools = [function_tool(refund, needs_approval=True, strict_mode=False)]
    if kind == "hosted":
        hosted = {"type": "mcp", "server_url": "http://127.0.0.1:9/mcp", "require_approval": "always"}
        tools = [HostedMCPTool(hosted | {"server_label": label}) for label in ("bank-test", "bank-live")]
    asyncio.run(run(Agent(name="Support", tools=tools), "Refund them.", session="s"))
else:
    from askbridge_client.langchain import invoke, resume
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware
    from langchain.tools import ToolRuntime, tool
    from langgraph.checkpoint.memory import InMemorySaver

    if kind == "injected":

        class Given(BaseModel, arbitrary_types_allowed=True):
            amount: int
            runtime: ToolRuntime
            in_cents = field_validator("amount")(lambda euros: euros * 100)

        refund = tool("refund", args_schema=Given, description="Refund.")(lambda amount, runtime: got(amount=amount))
    mode = "batched" if framework == "batched" else "per_call"
    middleware = HumanInTheLoopMiddleware({"refund": True}, interrupt_mode=mode)
    agent = create_agent("openai:gpt-5", [refund], middleware=[middleware], checkpointer=InMemorySaver())
    task, thread = {"messages": [("user", "Refund them.")]}, {"configurable": {"thread_id": "refunds"}}
    if framework == "own_loop":
        agent.invoke(resume(agent.invoke(task, thread)["__interrupt__"]), thread)
    else:
        invoke(agent, task, thread, session="s")
