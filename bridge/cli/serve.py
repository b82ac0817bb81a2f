"""`askbridge serve`."""

import gc
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from bridge import __version__
from bridge.cli.support import plain_errors
from bridge.settings import environment

if TYPE_CHECKING:
    from bridge.service.app import Bridge


def serve(
    host: Annotated[str | None, typer.Option(help="Overrides ASKBRIDGE_HOST.")] = None,
    port: Annotated[int | None, typer.Option(help="Overrides ASKBRIDGE_PORT.")] = None,
    new_secret: Annotated[bool, typer.Option("--new-secret", help="Accept a changed ASKBRIDGE_SECRET_KEY.")] = False,
) -> None:
    """Run the server. With no settings: SQLite, and mail delivered locally."""
    from bridge.settings.model import load_settings

    with plain_errors():
        flags = {"ASKBRIDGE_HOST": host, "ASKBRIDGE_PORT": port}
        settings = load_settings(environment.load() | {k: str(v) for k, v in flags.items() if v is not None})

        from bridge.service import http_server, logs
        from bridge.service.app import Bridge
        from storage.schema import migrate_apart

        logs.configure(settings.log_format, settings.log_level)
        listener, settings = http_server.listen(settings)
        migrate_apart(settings.database)
        bridge = Bridge(settings, _announce, adopt_secret=new_secret)

        async def main() -> None:
            stop = http_server.stop_signal()
            async with http_server.serving(bridge, listener):
                # What is loaded by now lives for ever; collecting over it again and again causes the slow calls.
                gc.collect()
                gc.freeze()
                gc.set_threshold(20_000, 20, 100)
                typer.echo("\n".join([*summary(bridge), "", *_connect_lines(bridge), ""]))
                await stop.wait()

        http_server.run(main())


def _announce(title: str, link: str) -> None:
    # The terminal is a log too, so a question's words go there only while a person is watching it.
    typer.echo(f"New mail: {title if sys.stdout.isatty() else title.partition(' ')[0]}\n  Open it: {link}")


def summary(bridge: "Bridge") -> list[str]:
    """What is on."""
    from channels.email import links

    settings, team = bridge.settings, bridge.core.team
    slack, email = settings.slack(), settings.email()
    rows = {"Database": bridge.core.db.label, "Slack": "off", "Email": "off"}
    warnings = []
    if slack:
        rows["Slack"] = "Socket Mode" if slack.app_token else f"HTTP, at {settings.base_url}/slack/events"
    if email:
        rows["Email"] = f"SMTP, {email.smtp.host}" if email.smtp else f"local mail, in {settings.data_dir / 'mail'}"
        ways = [way for way, on in (("IMAP", email.imap), ("webhook", email.inbound_secret)) if on]
        rows["Replies"] = " and ".join(ways) or "by button only"
        if email.smtp and not email.public and not email.receives:
            warnings.append(
                f"Email buttons point at {email.base_url}, which works only on this machine. "
                "Set ASKBRIDGE_PUBLIC_URL, or ASKBRIDGE_IMAP_HOST for answers by reply."
            )
        if email.receives and email.plus_tags and not links.can_tag(email):
            warnings.append(
                "The part of ASKBRIDGE_EMAIL_FROM before the @ leaves no room for a plus tag. "
                "Replies are matched by their thread and quoted text instead."
            )
    rows["Routes"] = ", ".join(f"{r.name} ({', '.join(r.ask) or 'workspace'})" for r in team.routes.values())
    if settings.webhook_url:
        rows["Webhook"] = "on"
    head = f"askbridge {__version__} is listening on {settings.local_url}"
    return [head, *(f"  {name:<9} {value}" for name, value in rows.items()), *(f"Warning: {w}" for w in warnings)]


def _connect_lines(bridge: "Bridge") -> list[str]:
    """No key is shown. An agent that had the shell scripts' key could relay answers to their questions."""
    lines = [
        "Connect an agent, from this folder in another terminal:",
        "  askbridge connect claude-code --write   # or codex, gemini, opencode, cursor, vscode, claude-desktop",
    ]
    if not bridge.default_key_works:
        lines.append("The key `default`, which `askbridge ask` uses, is revoked. `askbridge keys add` makes another.")
    return lines
