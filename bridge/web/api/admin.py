"""The admin routes: one for each of `bridge.admin.operations`."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, get_type_hints

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from bridge.admin.operation import Change, Operation, Read, Stream
from bridge.admin.operations import OPERATIONS
from bridge.core import admin_keys, event_order
from bridge.core.arguments import Arguments, flat_schema, parse
from bridge.core.transaction import Core, Tx
from bridge.web.api.openapi import described
from bridge.web.auth import admin_of
from bridge.web.calls import json_body
from bridge.web.services import Services

_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/api/v1/admin", tags=["admin"])
    for route, operation in OPERATIONS.items():
        method, path = route.split()
        router.add_api_route(
            path.replace("}", ":path}"),  # so that a name with a slash is refused like any other wrong name
            _endpoint(services.core, operation),
            methods=[method],
            summary=operation.summary,
            name="admin",
            **_described(path, operation),
        )
    return router


def _endpoint(core: Core, operation: Operation) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        if isinstance(operation, Change):
            return await _change(core, request, operation)
        await event_order.catch_up(core)
        if isinstance(operation, Read):
            return JSONResponse(await core.read(operation.run, _from_query(request, operation)), headers=_HEADERS)
        return await _stream(core, request, operation)

    return endpoint


async def _change(core: Core, request: Request, operation: Change) -> Response:
    arguments = parse(operation.arguments, await json_body(request) | request.path_params)

    def change(tx: Tx) -> Any:
        return operation.run(tx, admin_keys.require_working(tx, admin_of(request)), arguments)

    return JSONResponse(await core.write(change), headers=_HEADERS)


async def _stream(core: Core, request: Request, operation: Stream) -> Response:
    """Send a piece at a time. If a later piece fails, the connection is broken, so that the caller can tell."""

    @contextmanager
    def reading() -> Iterator[Tx]:
        with core.reading() as tx:
            admin_keys.require_working(tx, admin_of(request))
            yield tx

    pieces = operation.run(reading, _from_query(request, operation))
    first = await asyncio.to_thread(next, pieces, "")  # a refusal comes now, while it can have its status
    return StreamingResponse(chain([first], pieces), media_type=operation.media_type, headers=_HEADERS)


def _from_query(request: Request, operation: Operation) -> Arguments:
    query, fields = request.query_params, flat_schema(operation.arguments)["properties"]
    lists = {name for name, field in fields.items() if field.get("type") == "array"}
    given = {name: query.getlist(name) if name in lists else query[name] for name in query}
    return parse(operation.arguments, given | request.path_params)


def _described(path: str, operation: Operation) -> dict[str, Any]:
    """Give a route's keyword arguments for /openapi.json."""
    schema = flat_schema(operation.arguments)
    fields = dict(schema["properties"])
    in_path = re.findall(r"\{(\w+)\}", path)
    parameters = [{"name": name, "in": "path", "required": True, "schema": fields.pop(name)} for name in in_path]
    about = described(get_type_hints(operation.run)["return"])
    if isinstance(operation, Stream):
        about["responses"][200] = {"content": {operation.media_type: {}}}
    if not isinstance(operation, Change):
        parameters += [{"name": name, "in": "query", "schema": field} for name, field in fields.items()]
    elif fields:
        about["openapi_extra"]["requestBody"] = {"content": {"application/json": {"schema": schema}}}
    about["openapi_extra"]["parameters"] = parameters
    return about
