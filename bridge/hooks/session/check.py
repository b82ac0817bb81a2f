"""The session hooks' answer to `doctor --client`. It makes no session."""

import sys

from bridge.hooks.session import server
from bridge.hooks.session.server import Away
from bridge.hooks.session.state import SessionState

CHECK_SECONDS = 10
_PROBLEMS = {
    401: "the server refused the key.",
    404: "the server has no sessions.",
    405: "the server has no sessions.",
}


def run(connection: str, state_folder: str) -> int:
    if problem := _problem(connection, state_folder):
        print(problem, file=sys.stderr)
        return 1
    print('{"ok": true}')
    return 0


def _problem(connection: str, state_folder: str) -> str | None:
    state = SessionState(state_folder, "check")
    if not state.create():
        return f"{state_folder} cannot be written."
    state.retire()
    try:
        server.post(server.read_settings(connection), server.REPORT_PATH, {}, CHECK_SECONDS)
    except Away as error:
        if error.status in (400, 422):  # the route is there, and has taken the key
            return None
        return _PROBLEMS.get(error.status or 0, str(error))
    return "what answers at its address is not askbridge."
