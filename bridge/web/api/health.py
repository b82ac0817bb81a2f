"""For operators."""

import asyncio

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from bridge import __version__
from bridge.web.services import Services
from storage.engine.database import StorageError
from storage.queries import events, locks

PROBE_SECONDS = 3


def routes(services: Services) -> APIRouter:
    router = APIRouter(tags=["operations"])

    @router.get("/healthz", summary="The process is alive")
    async def healthz() -> dict[str, str]:
        return {"status": "ok", "version": __version__}

    @router.get("/favicon.ico", include_in_schema=False, status_code=204)
    async def no_icon() -> None:
        """A browser asks for one with each page that may show pictures."""

    @router.get("/readyz", summary="The database takes writes; the state of each channel")
    async def readyz() -> JSONResponse:
        """Report each part. A channel that is down gives `degraded` and 200, since calls still work."""
        checks = {"database": "ok"}
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                # A read would not wait for the lock.
                await services.core.write_about(locks.only_rows("probe"), lambda tx: events.last_id(tx.conn))
        except (StorageError, TimeoutError):
            checks["database"] = "unavailable"
        if services.settings.team_file:
            checks["team_file"] = services.team_loader.problem or "ok"
        for group in services.team_loader.user_groups:
            checks[group.key] = services.team_loader.group_problems.get(group, "ok")
        checks |= await services.channel_states()
        report = {"checks": checks, "channels": list(services.channels)}
        if checks["database"] != "ok" or services.core.signals.closing:
            return JSONResponse({"status": "unavailable", **report}, 503)
        return JSONResponse({"status": "ok" if set(checks.values()) == {"ok"} else "degraded", **report})

    return router
