"""Ask over MCP and wait. Needs `pip install mcp`, ASKBRIDGE_URL and ASKBRIDGE_API_KEY."""

import asyncio
import os
import uuid

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main() -> None:
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {os.environ['ASKBRIDGE_API_KEY']}"}, timeout=60)
    question = {
        "question": "Where should I deploy?",
        "options": [{"label": "Staging"}, {"label": "Production"}],
        "channel": "form",
        "idempotencyKey": str(uuid.uuid4()),  # this run's own question
    }
    async with http, Client(streamable_http_client(f"{os.environ['ASKBRIDGE_URL']}/mcp", http_client=http)) as client:
        while True:  # a repeat is a wait: it sends nothing new
            result = (await client.call_tool("request_input", question)).structured_content
            for comment in result.get("comments", ()):
                if comment["new"]:  # it is no answer. `send_message` would reply to it
                    print(f"{comment['by']} commented: {comment['text']!r}")
            if result.get("status") != "pending":
                break
            await asyncio.sleep(5)
    if result.get("answer"):
        print(result["answer"]["text"])
    else:
        print(f"No answer: {result.get('message') or result['status']}")


asyncio.run(main())
