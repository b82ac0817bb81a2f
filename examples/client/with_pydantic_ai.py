"""A Pydantic AI agent whose refunds need an approval."""

from askbridge_client.pydantic_ai import approvals
from pydantic_ai import Agent

agent = Agent("openai-chat:gpt-5", capabilities=[approvals(expires_in=3_600)])


@agent.tool_plain(requires_approval=True)
def refund(order: int, amount: float) -> str:
    """Refund an order."""
    print(f"Refunded {amount:g} for order {order}", flush=True)
    return "Refunded."


print(agent.run_sync("Refund the orders that were charged twice.").output)
