"""`python -m bridge.hooks.session ROLE CLIENT CONNECTION_FILE STATE_FOLDER`, as `connect --write` sets it up.

The guard of a followed session runs before every tool call. Its usual answer is found here, before even `json` loads.
"""

import sys

from bridge.hooks.session.state import SessionState, is_session_id

_START = b'{"session_id":"'  # as all three programs write it. Anything else is parsed properly


def main(arguments: list[str]) -> int:
    try:
        role, client, connection, state_folder = arguments
        given = sys.stdin.buffer.read()
        if role == "guard" and _is_known_to_run(given, state_folder):
            return 0
        from bridge.hooks.session import roles

        return roles.run(role, client, connection, state_folder, given)
    except (Exception, KeyboardInterrupt):  # an agent must not notice that askbridge has a problem
        return 0


def _is_known_to_run(given: bytes, state_folder: str) -> bool:
    if not given.startswith(_START):
        return False
    session_id = given[len(_START) : given.index(b'"', len(_START))].decode()
    return is_session_id(session_id) and SessionState(state_folder, session_id).is_known_to_run()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
