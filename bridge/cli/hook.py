"""`askbridge hook`: a Claude Code command hook that denies whenever it cannot get a decision.

It runs before every tool call, so it uses the standard library alone and is dispatched before the command line loads.
"""

import http.client
import json
import sys
from urllib.parse import urlsplit

from bridge import environment, hook_format

CONNECT_SECONDS = 5
# Claude Code gives a hook 600 seconds, and takes a time-out as no decision. This one ends first, with a denial.
WAIT_SECONDS = 580
BLOCKING_ERROR = 2


def main(arguments: list[str]) -> int:
    raw = sys.stdin.buffer.read()
    try:
        event = json.loads(raw)["hook_event_name"]
    except (ValueError, KeyError, TypeError):
        print("askbridge: expected Claude Code's hook JSON on standard input.", file=sys.stderr)
        return BLOCKING_ERROR
    if event not in hook_format.EVENTS:
        return 0
    try:
        print(_decision(raw, dict(zip(arguments[::2], arguments[1::2], strict=True))))
    except Exception as error:
        message = f"askbridge gave no decision, so this is denied: {error or type(error).__name__}"
        print(hook_format.as_text(event, {"behavior": "deny", "message": message}))
    return 0


def _decision(raw: bytes, flags: dict[str, str]) -> str:
    # Never the `.env` of the folder that it runs in: the agent can write that, and could name a server of its own.
    values = environment.load(None)
    if unknown := flags.keys() - {"--url", "--wait"}:
        raise ValueError(f"unknown option {unknown.pop()}")
    address = environment.server_url(values | ({"ASKBRIDGE_URL": flags["--url"]} if "--url" in flags else {}))
    url = urlsplit(address)
    connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
    connection = connect(url.netloc, timeout=CONNECT_SECONDS)
    headers = {"Authorization": f"Bearer {environment.client_key(values)}", "Content-Type": "application/json"}
    try:
        connection.request("POST", f"{url.path}/hooks/claude-code", raw, headers)
        connection.sock.settimeout(float(flags.get("--wait", WAIT_SECONDS)))
        response = connection.getresponse()
        body = json.loads(response.read())
    except (OSError, http.client.HTTPException) as error:
        raise ConnectionError(f"the server at {address} did not answer ({error})") from None
    if response.status != 200 or "hookSpecificOutput" not in body:
        raise ConnectionError(body.get("message", f"HTTP {response.status}"))
    return json.dumps(body)
