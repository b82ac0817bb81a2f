"""An MCP server to put behind a gate. It writes each call that reaches it to the file that it is given."""

import asyncio
import json
import os
import sys

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

TOOLS = ["balance", "refund", "fail", "hang", "die", "ask_back"]


async def list_tools(*_):
    return types.ListToolsResult(tools=[types.Tool(name=name, input_schema={"type": "object"}) for name in TOOLS])


async def call_tool(_, params):
    if params.name == "ask_back" and params.request_state is None:
        form = types.ElicitRequestFormParams(message="Sure?", requested_schema={"type": "object", "properties": {}})
        return types.InputRequiredResult(input_requests={"a": types.ElicitRequest(params=form)}, request_state="1")
    if params.name != "balance":
        with open(sys.argv[1], "a") as ledger:
            ledger.write(json.dumps([params.name, params.arguments]) + "\n")
    if params.name == "die":
        os._exit(3)
    if params.name == "hang":
        await asyncio.Event().wait()
    text = types.TextContent(type="text", text=f"{params.name} {json.dumps(params.arguments)}")
    return types.CallToolResult(content=[text], is_error=params.name == "fail")


async def main():
    server = Server("bank", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(main())
