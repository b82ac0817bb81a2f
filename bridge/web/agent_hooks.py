"""The agent programs' hook: hook JSON in, decision out. `askbridge hook` posts here too."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from bridge.approvals import hook_format, permissions, terminal
from bridge.core.arguments import parse
from bridge.core.errors import Refusal, invalid
from bridge.questions.waiting import Caller
from bridge.web.auth import CallingAgent
from bridge.web.calls import JsonBody, ascii_json, while_connected
from bridge.web.services import Services


def routes(services: Services) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.post("/hooks/claude-code")
    async def hook(
        request: Request,
        agent: CallingAgent,
        body: JsonBody,
        delay: Annotated[float, Query(ge=0, le=3_600)] = 0,
        waiter: Annotated[str | None, Query(pattern="^[0-9a-f]{32}$")] = None,
    ) -> Response:
        caller = Caller(agent, "request_permission")
        if body.get("hook_event_name") not in [*hook_format.EVENTS, *hook_format.RAN_EVENTS]:
            raise invalid(f"`hook_event_name` must be one of {', '.join(hook_format.EVENTS)}.")
        call = hook_format.read(body)
        given = {"tool_name": call.tool, "input": call.input, "tool_use_id": call.call_id}
        arguments = parse(permissions.PermissionArguments, given)
        prompt = partial(terminal.prompt_key, caller.agent, call.session, body.get("agent_id"), call.tool)
        if call.event in hook_format.RAN_EVENTS:
            edits = await terminal.tool_ran(services.core, prompt(arguments.input))
            return ascii_json(hook_format.told(call.event, edits) if edits else {})
        if hook_format.is_own(call, body, services.settings.base_url):
            return ascii_json(hook_format.output(call, hook_format.allow(call.input)))
        if call.client == "cursor":  # its key is capped for its MCP calls, and its hooks wait longer than those
            caller.agent = replace(caller.agent, max_hold=None)
        origin = permissions.Origin(
            session=call.session,
            session_label=f"{PurePath(call.folder).name[:40]} {call.session[:36]}",
            folder=call.folder,
            editable=hook_format.takes_edits(call),
            waiter=waiter,
            delay=delay,
            prompt_key=prompt if call.event == hook_format.PROMPT_EVENT else None,
        )
        try:
            asking = permissions.request_permission(services.core, caller, arguments, origin)
            return ascii_json(hook_format.output(call, await while_connected(request, asking)))
        except permissions.Restarting:
            raise Refusal("unavailable", hook_format.RESTARTING) from None

    return router
