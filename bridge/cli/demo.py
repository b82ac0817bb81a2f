"""`askbridge demo`: the real server, a real MCP client, and one question."""

import asyncio
import json
import sys
import tempfile
import threading
import webbrowser
from typing import Annotated, Any, cast

import typer

from bridge.cli.serve import summary
from bridge.cli.support import fail, plain_errors
from bridge.mcp.client import connect
from bridge.questions import results
from bridge.questions.shapes import QuestionResult
from bridge.service import http_server, logs
from bridge.service.app import Bridge
from bridge.settings import environment
from bridge.settings.model import load_settings

QUESTION = {
    "question": "Release 2.4 has passed its tests. Where should I deploy it?",
    "context": "One migration adds an index to `orders`.\n\n```diff\n- replicas: 2\n+ replicas: 4\n```",
    "options": [
        {"label": "Staging", "value": "staging", "description": "Try it for a day first."},
        {"label": "Production", "value": "production", "description": "Customers get it now."},
    ],
    "recommended": "staging",
    "session": "demo",
}


def demo(browser: Annotated[bool, typer.Option(help="Open the email in a browser.")] = True) -> None:
    """Ask one question from end to end. Uses Slack or SMTP if they are set; keeps nothing."""
    with plain_errors():
        raise typer.Exit(ask_once(environment.load(), QUESTION, browser=browser))


def ask_once(values: dict[str, str], question: dict[str, Any], *, browser: bool) -> int:
    """Run a server on a scratch database until a person has answered. Returns the exit code."""

    def announce(to: str, title: str, link: str) -> None:
        typer.echo(f"\nThe email to {to} is here. Open it and press a button:\n  {link}\n")
        if browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    with tempfile.TemporaryDirectory(prefix="askbridge-demo-") as scratch:
        kept = {k: v for k, v in values.items() if k != "ASKBRIDGE_DATABASE_URL" and "_WEBHOOK_" not in k}
        settings = load_settings(kept | {"ASKBRIDGE_DATA_DIR": scratch})
        logs.configure("text", "warning")
        try:
            listener, settings = http_server.listen(settings)
        except environment.ConfigError:
            if settings.channels_set_up():  # clicks would go to the other server
                fail(f"{settings.local_url} is in use. If askbridge is running, try `askbridge ask`, or stop it first.")
            listener, settings = http_server.listen(settings.model_copy(update={"port": 0, "public_url": None}))
        bridge = Bridge(settings, announce)

        async def main() -> int:
            async with http_server.serving(bridge, listener):
                typer.echo("\n".join(summary(bridge)))
                return await _ask(bridge, question, http_server.stop_signal())

        return http_server.run(main())


async def _ask(bridge: Bridge, question: dict[str, Any], stop: asyncio.Event) -> int:

    async with connect(bridge.settings.local_url, bridge.settings.default_key()) as client:

        async def call(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
            return dict((await client.call_tool(tool, arguments)).structured_content or {})

        typer.echo(f"\nThe agent calls request_input: {question['question']}")
        routes = bridge.core.team.routes
        result = await call(
            "request_input", {**question, "to": "default" if "default" in routes else next(iter(routes))}
        )
        if "questionId" not in result:
            typer.echo(f"askbridge: {result['message']}", err=True)
            return 2
        typer.echo("Waiting for your answer. Ctrl-C stops.")
        errors: set[str] = set()
        while (
            result["status"] == "pending"
            and not results.nobody_reached(cast("QuestionResult", result))
            and not stop.is_set()
        ):
            result = await call("wait_for_answer", {"questionId": result["questionId"], "holdSeconds": 1})
            for error in {delivery["error"] for delivery in result["deliveries"] if delivery["error"]} - errors:
                errors.add(error)
                typer.echo(f"Not delivered: {error}")
        if result["status"] == "pending":
            await call("cancel_question", {"questionId": result["questionId"], "reason": "The demo ended."})
    typer.echo(f"\nThe agent got:\n{json.dumps(result, indent=2, ensure_ascii=False)}")
    await bridge.dispatcher.drain(5)  # so that the cards are settled before the server goes
    return 0 if result["status"] in ("answered", "declined") else 1
