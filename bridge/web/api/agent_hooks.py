"""The agent programs' hook: hook JSON in, answer out. `askbridge hook` posts here too."""

import math
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from bridge.approvals import identity, scopes
from bridge.core.agents import Agent
from bridge.core.arguments import MAX_NAME, parse
from bridge.core.errors import Refusal, invalid
from bridge.core.transaction import Core
from bridge.hooks import formats, inner_patches, prompts, server_names, terminal
from bridge.hooks.formats import Json, ToolCall
from bridge.questions.waiting import Caller
from bridge.sessions import stops
from bridge.web.auth import agent_of
from bridge.web.calls import ascii_json, exact_json_body, while_connected
from bridge.web.errors import refused
from bridge.web.services import Services
from storage.engine.database import StorageError
from storage.queries import locks


def routes(services: Services) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    core = services.core

    @router.post("/hooks/claude-code")
    async def hook(
        request: Request,
        delay: Annotated[float, Query(ge=0, le=3_600)] = 0,
        wait: Annotated[float, Query(ge=0)] = math.inf,
        waiter: Annotated[str | None, Query(pattern="^[0-9a-f]{32}$")] = None,
    ) -> Response:
        agent = agent_of(request)
        body = await exact_json_body(request)
        if formats.event_of(body) not in [*formats.EVENTS, *formats.RAN_EVENTS]:
            raise invalid(f"`hook_event_name` must be one of {', '.join(formats.EVENTS)}.")
        call = formats.read(body)
        given = {"tool_name": call.tool, "input": call.input, "tool_use_id": call.call_id}
        arguments = parse(prompts.PermissionArguments, given)
        prompt = partial(terminal.prompt_key, agent, call.session, body.get("agent_id"), call.tool)
        if call.event in formats.RAN_EVENTS:
            note = await terminal.tool_ran(core, prompt(arguments.input))
            return ascii_json(formats.told(call.event, note) if note else {})
        if formats.is_only_a_review(call, body):
            return ascii_json({})
        is_own = formats.is_own(call, services.settings.base_url)
        if is_own or await inner_patches.was_allowed(core, agent.name, call, body):
            return ascii_json(formats.output(call, formats.allow(call.input)))
        if call.client == "cursor":  # its key is capped for its MCP calls, and its hooks wait longer than those
            agent = replace(agent, max_hold=None)
        agent = agent.in_session(call.session[:MAX_NAME], str(body.get(formats.SESSION_FOLDER) or call.folder))
        prompt_key = prompt if call.event == formats.PROMPT_EVENT else None
        origin = replace(_origin(call, body), waiter_id=waiter, delay=delay, wait=wait, prompt_key=prompt_key)
        allowed: list[str] = []
        origin = replace(origin, on_allow=allowed.append)
        try:
            asking = prompts.request_permission(core, Caller(agent, "request_permission"), arguments, origin)
            answer = await while_connected(request, asking)
        except prompts.Undecided:
            answer = None
        except prompts.Restarting:
            response = refused(request, Refusal("unavailable", "askbridge is restarting."))
            response.headers[formats.RESTARTING_HEADER] = "1"
            return response
        is_allowed = answer is not None and answer["behavior"] == "allow"
        if not is_allowed and (why := await _why_stopped(core, agent)):
            return ascii_json(formats.stop(call, why))
        if answer is None:
            return ascii_json({})
        await inner_patches.note_allowed(core, agent.name, call, answer.get("updatedInput"))
        response = ascii_json(formats.output(call, answer))
        if allowed:
            response.headers[formats.APPROVAL_HEADER] = allowed[0]
        return response

    return router


async def _why_stopped(core: Core, agent: Agent) -> str | None:
    if agent.session_id is None:
        return None
    try:
        return await core.write_about(locks.agent(agent.name), stops.refuse_call, agent)
    except StorageError:  # the call is denied all the same
        return None


def _origin(call: ToolCall, body: Json) -> prompts.Origin:
    return prompts.Origin(
        # With no session there is no grant, which could not tell one server's tool from another's.
        session="" if formats.is_of_unknown_server(call) else call.session,
        session_label=f"{PurePath(call.folder).name[:40]} {call.session[:36]}",
        # Subagents share a session. A gate and a prompt may each ask about one call, and neither stands for the other.
        conversation=identity.hash_of([call.session, body.get("agent_id"), call.event]),
        folder=call.folder,
        server=server_names.shown(call.server) if call.server else None,
        real_paths=body.get(formats.REAL_PATHS, {}),
        seen_paths=body.get(formats.SEEN_PATHS),
        own_paths=body.get(formats.OWN_PATHS),
        hooked=scopes.Hooked(not call.is_mcp, formats.knows_folder(call, body)),
        editable=formats.takes_edits(call),
    )
