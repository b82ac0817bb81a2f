"""`askbridge slack-manifest`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from channels.protocol import CommandHost
from channels.slack.manifest import creation_link, manifest


class Mode(StrEnum):
    socket = "socket"
    http = "http"


def slack_manifest(
    context: typer.Context,
    mode: Annotated[Mode | None, typer.Option(help="Socket Mode unless the settings or --url say HTTP.")] = None,
    url: Annotated[str | None, typer.Option(help="For HTTP mode. Overrides ASKBRIDGE_PUBLIC_URL.")] = None,
) -> None:
    """Print the Slack app's manifest. A link that creates the app from it goes to standard error."""
    host: CommandHost = context.obj
    values = host.settings()
    set_for_http = "SLACK_SIGNING_SECRET" in values and "SLACK_APP_TOKEN" not in values
    if mode is None and (url or set_for_http):
        mode = Mode.http
    public_url = None
    if mode is Mode.http:
        public_url = (url or values.get("ASKBRIDGE_PUBLIC_URL", "")).rstrip("/")
        if not public_url.startswith(("https://", "http://")):
            host.fail(
                "HTTP mode needs the address at which Slack reaches askbridge. Give --url, or set ASKBRIDGE_PUBLIC_URL."
            )
    app = manifest(public_url)
    typer.echo(json.dumps(app, indent=2))
    typer.echo(f"\nCreate the app from this manifest:\n{creation_link(app)}", err=True)
