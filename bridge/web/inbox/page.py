"""What every page of the inbox has: who is signed in, their time zone, and any fault in the team file."""

import asyncio
from datetime import datetime
from typing import Annotated, Any

from fastapi import Query, Response

from bridge.questions import away
from bridge.web import pages
from bridge.web.auth import Session
from bridge.web.services import Services
from channels.text import wording

Search = Annotated[str, Query(max_length=200)]
Page = Annotated[int, Query(ge=1, le=1_000_000)]
_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60))


async def render(services: Services, session: Session, name: str, status: int = 200, /, **values: Any) -> Response:
    now, timezone = services.core.clock(), session.person.timezone

    def when(at: str) -> str:
        return wording.format_time(datetime.fromisoformat(at).timestamp(), timezone)

    def span(at: float) -> str:
        seconds = abs(now - at)
        return next((f"{seconds // size:.0f} {unit}" for unit, size in _UNITS if seconds >= size), "under a minute")

    values |= {"session": session, "timezone": timezone, "when": when, "span": span, "tab": name}
    values["away"] = await services.core.read_at_once(away.status, session.sender)
    values["team_problem"] = services.team_loader.problem
    return await asyncio.to_thread(lambda: pages.inbox_page(f"inbox_{name}.html", status, **values))
