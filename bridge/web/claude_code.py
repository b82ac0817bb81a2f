"""Claude Code's HTTP hook: hook JSON in, decision out."""

from pathlib import PurePath

from fastapi import APIRouter, Request, Response

from bridge import hook_format
from bridge.core import permissions
from bridge.core.arguments import parse
from bridge.core.errors import invalid
from bridge.web.calls import caller_of, json_body, while_connected
from bridge.web.parts import Parts


def routes(parts: Parts) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.post("/hooks/claude-code")
    async def hook(request: Request) -> Response:
        caller = await caller_of(parts.core, request, "request_permission")
        body = await json_body(request)
        event = body.get("hook_event_name")
        if event not in hook_format.EVENTS:
            raise invalid(f"`hook_event_name` must be {' or '.join(hook_format.EVENTS)}.")
        given = {
            "tool_name": body.get("tool_name"),
            "input": body.get("tool_input"),
            "tool_use_id": body.get("tool_use_id"),
        }
        call, folder = parse(permissions.PermissionArguments, given), str(body.get("cwd") or "")[:1_000]
        session = f"{PurePath(folder).name[:40]} {str(body.get('session_id') or '')[:36]}"
        decision = await while_connected(
            request, permissions.request_permission(parts.core, caller, call, session, folder)
        )
        return Response(hook_format.as_text(event, decision), media_type="application/json")

    return router
