"""A question, and a function that needs an approval, with no framework."""

from askbridge_client import Client, Denied

client = Client()


@client.require_approval
def refund(order: int, amount: float) -> None:
    print(f"Refunded {amount} for order {order}")


answer = client.ask("Which order was charged twice?", options=["1182", "1190"])
if answer.value is None:
    raise SystemExit(f"They wrote: {answer.text}")
try:
    refund(int(answer.value), 120)
except Denied as denial:
    print(f"No refund: {denial}")
