"""`askbridge slack-manifest`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from bridge.cli.support import fail, plain_errors
from bridge.settings import environment
from channels.slack.manifest import creation_link, manifest


class Mode(StrEnum):
    socket = "socket"
    http = "http"


def slack_manifest(
    mode: Annotated[Mode | None, typer.Option(help="Socket Mode unless the settings or --url say HTTP.")] = None,
    url: Annotated[str | None, typer.Option(help="For HTTP mode. Overrides ASKBRIDGE_PUBLIC_URL.")] = None,
) -> None:
    """Print the Slack app's manifest. A link that creates the app from it goes to standard error."""
    with plain_errors():
        values = environment.load()
    set_for_http = "SLACK_SIGNING_SECRET" in values and "SLACK_APP_TOKEN" not in values
    http = mode is Mode.http if mode else bool(url) or set_for_http
    public_url = (url or values.get("ASKBRIDGE_PUBLIC_URL", "")).rstrip("/")
    if http and not public_url.startswith(("https://", "http://")):
        fail("HTTP mode needs the address at which Slack reaches askbridge. Give --url, or set ASKBRIDGE_PUBLIC_URL.")
    app = manifest(public_url if http else None)
    typer.echo(json.dumps(app, indent=2))
    typer.echo(f"\nCreate the app from this manifest:\n{creation_link(app)}", err=True)
