"""Answering a request that has failed: with JSON for a program, and with a page for a person."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, PlainTextResponse

from bridge.core.errors import Refusal, invalid, unavailable
from bridge.web import auth, pages
from bridge.web.answer.forms import Filled
from storage.engine.database import StorageError

log = logging.getLogger(__name__)

STATUS = {
    "unauthorized": 401,
    "forbidden": 403,
    "relay_not_allowed": 403,
    "not_found": 404,
    "key_conflict": 409,
    "lease_lost": 409,
    "task_claimed": 409,
    "session_stopped": 409,
    "record_broken": 409,
    "too_large": 413,
    "invalid_argument": 422,
    "rate_limited": 429,
    "attention_limit": 429,
    "unavailable": 503,
}
_FOR_PEOPLE = ("inbox", "a", "mail")
_STORAGE_AWAY = "It cannot reach its database. Reload this page in a moment."
_TITLES = {404: "Not found", 413: "That is too long", 503: "askbridge cannot do that just now"}


def refused(request: Request, refusal: Refusal) -> Response:
    status = STATUS[refusal.code]
    text = _STORAGE_AWAY if refusal.code == "unavailable" else refusal.message
    response = _page(request, text, status) if _is_a_person(request) else JSONResponse(refusal.as_json(), status)
    if refusal.code == "unauthorized":
        response.headers["WWW-Authenticate"] = (
            f'Bearer resource_metadata="{url}"'
            if (url := request.scope.get("resource_metadata"))
            else 'Bearer realm="askbridge"'
        )
    return response


def storage_failed(request: Request, error: Exception) -> Response:
    log.warning("request.storage_failed", extra={"error": str(error)})
    if filled := _filled(request):
        csrf = getattr(request.state, "csrf", "")
        return pages.inbox_page("try_again.html", 503, filled=filled, csrf=csrf)
    return refused(request, unavailable())


def handle_in(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def was_refused(request: Request, refusal: Refusal) -> Response:
        return refused(request, refusal)

    @app.exception_handler(StorageError)
    async def not_stored(request: Request, error: StorageError) -> Response:
        return storage_failed(request, error)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        if _is_a_person(request):
            return _page(request, "Something in this address is not valid.", STATUS["invalid_argument"])
        return refused(request, invalid(" ".join(f"`{each['loc'][-1]}`: {each['msg']}." for each in error.errors())))

    @app.exception_handler(auth.TurnedAway)
    async def turned_away(_: Request, error: auth.TurnedAway) -> Response:
        return error.response

    @app.exception_handler(HTTPException)
    async def not_routed(request: Request, error: HTTPException) -> Response:
        if _is_a_person(request):
            text = "There is no page at this address." if error.status_code in (404, 405) else error.detail
            return _page(request, text, error.status_code)
        code = "not_found" if error.status_code == 404 else "invalid_argument"
        return JSONResponse({"code": code, "message": error.detail}, error.status_code, error.headers)

    @app.exception_handler(Exception)
    async def crashed(request: Request, _: Exception) -> Response:
        if _is_a_person(request):
            return _page(request, "Something went wrong in askbridge. The server's log has the cause.", 500)
        return PlainTextResponse("Internal Server Error", 500)


def _is_a_person(request: Request) -> bool:
    is_browsing = "text/html" in request.headers.get("accept", "") and "authorization" not in request.headers
    first = request.scope["path"].strip("/").partition("/")[0]
    return first in _FOR_PEOPLE or (request.method == "GET" and is_browsing)


def _filled(request: Request) -> Filled | None:
    """Give the answer form that the request had, if it was read before the failure."""
    filled: Filled | None = getattr(request.state, "filled", None)
    return filled if filled and filled.action else None


def _page(request: Request, text: str, status: int) -> Response:
    filled = _filled(request)
    return pages.message(_TITLES.get(status, "That did not work"), text, status, unsent=filled.words if filled else "")
