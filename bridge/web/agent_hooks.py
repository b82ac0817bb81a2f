"""The agent programs' hook: hook JSON in, decision out. `askbridge hook` posts here too."""

import math
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from bridge.approvals import hook_format, inner_patches, permissions, scopes, server_names, terminal
from bridge.approvals.hook_format import Json, ToolCall
from bridge.core.arguments import parse
from bridge.core.errors import Refusal, invalid
from bridge.questions.waiting import Caller
from bridge.web.auth import CallingAgent
from bridge.web.calls import ExactJsonBody, ascii_json, while_connected
from bridge.web.services import Services


def routes(services: Services) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    core = services.core

    @router.post("/hooks/claude-code")
    async def hook(
        request: Request,
        agent: CallingAgent,
        body: ExactJsonBody,
        delay: Annotated[float, Query(ge=0, le=3_600)] = 0,
        wait: Annotated[float, Query(ge=0)] = math.inf,
        waiter: Annotated[str | None, Query(pattern="^[0-9a-f]{32}$")] = None,
    ) -> Response:
        if hook_format.event_of(body) not in [*hook_format.EVENTS, *hook_format.RAN_EVENTS]:
            raise invalid(f"`hook_event_name` must be one of {', '.join(hook_format.EVENTS)}.")
        call = hook_format.read(body)
        given = {"tool_name": call.tool, "input": call.input, "tool_use_id": call.call_id}
        arguments = parse(permissions.PermissionArguments, given)
        prompt = partial(terminal.prompt_key, agent, call.session, body.get("agent_id"), call.tool)
        if call.event in hook_format.RAN_EVENTS:
            edits = await terminal.tool_ran(core, prompt(arguments.input))
            return ascii_json(hook_format.told(call.event, edits) if edits else {})
        if hook_format.is_only_a_review(call, body):
            return ascii_json({})
        is_own = hook_format.is_own(call, services.settings.base_url)
        if is_own or await inner_patches.was_allowed(core, agent.name, call, body):
            return ascii_json(hook_format.output(call, hook_format.allow(call.input)))
        if call.client == "cursor":  # its key is capped for its MCP calls, and its hooks wait longer than those
            agent = replace(agent, max_hold=None)
        prompt_key = prompt if call.event == hook_format.PROMPT_EVENT else None
        origin = replace(_origin(call, body), waiter=waiter, delay=delay, wait=wait, prompt_key=prompt_key)
        allowed: list[str] = []
        origin = replace(origin, on_allow=allowed.append)
        try:
            asking = permissions.request_permission(core, Caller(agent, "request_permission"), arguments, origin)
            decision = await while_connected(request, asking)
        except permissions.Restarting:
            raise Refusal("unavailable", hook_format.RESTARTING) from None
        await inner_patches.note_allowed(core, agent.name, call, decision.get("updatedInput"))
        response = ascii_json(hook_format.output(call, decision))
        if allowed:
            response.headers[hook_format.APPROVAL_HEADER] = allowed[0]
        return response

    return router


def _origin(call: ToolCall, body: Json) -> permissions.Origin:
    return permissions.Origin(
        # With no session there is no grant, which could not tell one server's tool from another's.
        session="" if hook_format.is_of_unknown_server(call) else call.session,
        session_label=f"{PurePath(call.folder).name[:40]} {call.session[:36]}",
        folder=call.folder,
        server=server_names.shown(call.server) if call.server else None,
        real_paths=body.get(hook_format.REAL_PATHS, {}),
        hooked=scopes.Hooked(not call.is_mcp, hook_format.knows_folder(call, body)),
        editable=hook_format.takes_edits(call),
    )
