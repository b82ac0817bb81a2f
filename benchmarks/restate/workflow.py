"""An approval built by hand on Restate. It runs in Restate's own environment, as an ASGI application.

It does the least that works: one awakeable, whose id goes to the benchmark as a line on an open connection.
A real one would post to a chat service in a journalled step.
"""

import functools
import os
import socket
from datetime import timedelta
from typing import Any

import restate


@functools.cache
def line_to_person() -> socket.socket:
    line = socket.create_connection(("127.0.0.1", int(os.environ["PERSON_PORT"])))
    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return line


def approval(name: str, suspends_after: timedelta | None) -> restate.Workflow:
    workflow = restate.Workflow(name, inactivity_timeout=suspends_after)

    @workflow.main()
    async def run(context: restate.WorkflowContext, question: dict[str, Any]) -> dict[str, Any]:
        awakeable, answer = context.awakeable(type_hint=dict)
        line_to_person().sendall(f"{context.key()} {awakeable}\n".encode())
        return await answer

    return workflow


# Restate suspends a handler that has waited for a minute. `old` gets there without that wait.
app = restate.app([approval("fresh", None), approval("old", timedelta(milliseconds=100))])
