"""Ask for a refund with a form, show the receipt, and use the amount that the person sent.

ASKBRIDGE_URL=http://127.0.0.1:8765 ASKBRIDGE_API_KEY=$(askbridge keys add refunds) python examples/refund.py FILE
"""

import os
import sys
import uuid
from pathlib import Path

import httpx

api = httpx.Client(
    base_url=f"{os.environ['ASKBRIDGE_URL']}/api/v1",
    headers={"Authorization": f"Bearer {os.environ['ASKBRIDGE_API_KEY']}"},
    timeout=90,
)
receipt = Path(sys.argv[1])
uploaded = api.post("/files", params={"name": receipt.name}, content=receipt.read_bytes()).raise_for_status().json()
question = {
    "question": "Refund order 1182?",
    "fields": [
        {"name": "amount", "label": "Amount in EUR", "type": "number", "min": 0, "max": 500, "default": 120},
        {"name": "notify", "label": "Tell the customer", "type": "boolean", "default": True},
    ],
    "options": [{"label": "Refund"}, {"label": "Reject", "veto": True}],
    "attachments": [uploaded["id"]],
    "idempotencyKey": str(uuid.uuid4()),
}
result = api.post("/questions", json=question).raise_for_status().json()
while result["status"] == "pending":
    result = api.get(f"/questions/{result['questionId']}", params={"wait": 60}).raise_for_status().json()
    for comment in result["comments"]:
        if comment["new"]:  # it ended the wait, and is no answer
            print(f"{comment['by']} commented: {comment['text']!r}", file=sys.stderr)

answer = result["answer"]
if answer is None or answer["value"] != "Refund":
    sys.exit(f"No refund: {answer['text'] if answer else result['status']}")
print(f"Refunding {answer['fields']['amount']} EUR. Changed: {', '.join(answer['edited']) or 'nothing'}.")
