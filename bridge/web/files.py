"""Taking an agent's file, and serving it to a person."""

import asyncio
import tempfile
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from bridge.core import agents
from bridge.core.errors import Refusal
from bridge.questions import files
from bridge.web.api.openapi import described
from bridge.web.auth import agent_of
from bridge.web.services import Services
from channels.values import MAX_ATTACHED_BYTES, Prompt

IN_MEMORY_BYTES = 64 * 1_024
_BYTES: dict[str, Any] = {"requestBody": {"content": {"application/octet-stream": {}}, "required": True}}


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["questions"])
    about: dict[str, Any] = described(files.Uploaded) | {"openapi_extra": _BYTES}
    one_at_a_time = asyncio.Lock()

    @router.post("/files", summary="Upload a file, for `attachments`", max_body_size=MAX_ATTACHED_BYTES, **about)
    async def upload(request: Request, name: Annotated[str, Query(max_length=4_000)]) -> Response:
        agent = agent_of(request)
        if (size := int(request.headers.get("content-length", 0))) <= MAX_ATTACHED_BYTES:
            await services.core.read(files.check_room, agent, name, size)
        # A body waits on the disk, so that a slow sender holds neither memory nor anyone's turn.
        with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as body:
            async for chunk in request.stream():
                body.write(chunk)
            body.seek(0)
            async with one_at_a_time:
                given = await asyncio.to_thread(lambda: files.Upload.of(name, body.read()))
                return JSONResponse(await agents.write_call(services.core, agent, None, files.store, agent, given))

    return router


async def served(services: Services, prompt: Prompt, file_id: str) -> Response:
    """Serve one of a question's files, to someone who may see it. All but a picture is a download, and never a page."""
    file = next((each for each in prompt.files if each.id == file_id), None)
    content = await services.host.file_content(file.id) if file else None
    if file is None or content is None:
        raise Refusal("not_found", "This question has no such file.")
    disposition = "inline" if file.is_picture else "attachment"
    headers = {
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(file.name, safe='')}",
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, no-store",
        "Referrer-Policy": "no-referrer",
        "X-Robots-Tag": "noindex",
    }
    return Response(
        content, media_type=file.media_type if file.is_picture else "application/octet-stream", headers=headers
    )
