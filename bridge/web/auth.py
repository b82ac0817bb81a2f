"""Who is calling: an agent by its key, or a person by their session. `site` puts every router behind one of these."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response
from fastapi.security import HTTPBearer

from bridge.core import agents
from bridge.core.agents import Agent
from bridge.core.signing import same
from bridge.core.team import Person
from bridge.core.transaction import Core
from bridge.inbox import sign_in
from bridge.web import forms, pages
from channels.values import Sender

COOKIE = "askbridge_session"


class TurnedAway(Exception):
    """A person's request is refused, with this page."""

    def __init__(self, response: Response) -> None:
        self.response = response


@dataclass(frozen=True, slots=True)
class Session:
    """A person who is signed in to the inbox. An agent's key has no part in it."""

    person: Person
    id: str
    csrf: str

    @property
    def sender(self) -> Sender:
        return Sender("web", self.person.name)


def _core(request: Request) -> Core:
    core: Core = request.app.state.core
    return core


async def calling_agent(request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))] = None) -> Agent:
    """Authenticate the request's key. The second parameter only puts the scheme in /openapi.json."""
    return await agents.by_bearer(_core(request), request.headers.get("authorization"))


async def same_origin(request: Request) -> None:
    """Refuse a form that another site posts."""
    if request.method in ("GET", "HEAD"):
        return
    origin, core = request.headers.get("origin"), _core(request)
    ours = origin is None or origin == core.policy.base_url or urlsplit(origin).netloc == request.headers.get("host")
    if not ours or request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        raise TurnedAway(pages.message("Refused", "This form was sent from another site.", 403))


async def signed_in(request: Request, _: Annotated[None, Depends(same_origin)]) -> Session:
    """Find the request's session. A form must also carry that session's token."""
    core = _core(request)
    found = await sign_in.holder_of(core, "session", request.cookies.get(COOKIE, ""))
    if found is None:
        raise TurnedAway(pages.sign_in(401))
    session = Session(*found, csrf=core.tokens.derive("csrf", found[1]))
    if request.method not in ("GET", "HEAD") and not same(
        forms.text_of(await request.form(max_files=0), "csrf"), session.csrf
    ):
        raise TurnedAway(pages.message("Refused", "This form is out of date. Go back, reload, and try again.", 403))
    return session


CallingAgent = Annotated[Agent, Depends(calling_agent)]
SignedIn = Annotated[Session, Depends(signed_in)]
