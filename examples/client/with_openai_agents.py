"""An agent of the OpenAI Agents SDK whose refunds need an approval."""

import asyncio

from agents import Agent, function_tool
from askbridge_client.openai_agents import run


@function_tool(needs_approval=True)
def refund(order: int, amount: float) -> str:
    """Refund an order."""
    print(f"Refunded {amount:g} for order {order}", flush=True)
    return "Refunded."


agent = Agent(name="Support", tools=[refund])
result = asyncio.run(run(agent, "Refund the orders that were charged twice.", expires_in=3_600))
print(result.final_output)
