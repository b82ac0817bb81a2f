"""The floor: tools that do nothing, on the same MCP SDK, web server and collector settings as askbridge."""

import asyncio
import gc
import sys

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("floor", log_level="ERROR")


@server.tool()
async def noop(question: str) -> dict[str, str]:
    return {"status": "ok"}


@server.tool()
async def hold(question: str, context: Context) -> dict[str, str]:
    await context.report_progress(0, None, question)
    await asyncio.sleep(3_600)
    return {"status": "ok"}


if __name__ == "__main__":
    app = server.streamable_http_app(stateless_http=True)
    gc.freeze()
    gc.set_threshold(20_000, 20, 100)
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error", backlog=4_096, timeout_keep_alive=600)
