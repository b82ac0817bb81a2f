"""Who is calling: an agent or an admin by their key, or a person by their session. `site` guards each router so."""

import re
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response
from fastapi.security import HTTPBearer
from starlette.datastructures import FormData
from starlette.requests import HTTPConnection

from bridge.core import admin_keys, agents
from bridge.core.agents import Agent
from bridge.core.signing import same
from bridge.core.team import Person
from bridge.core.transaction import Core
from bridge.inbox import sign_in
from bridge.web import pages
from bridge.web.answer import forms
from channels import traits
from channels.values import Sender

COOKIE = "askbridge_person"
# For a link from Slack or the command line, which cannot know the page. One cookie holds 4,096 bytes.
_WANTED_COOKIES, _COOKIE_CHARS = ("askbridge_next", "askbridge_next_2"), 3_900
LONGEST_QUERY = 7_500  # a proxy takes about 8,000 in a line
_OWN_PAGE = re.compile(
    rf"(?:/a/\w{{1,40}}|/inbox(?:/(?:q|history|decisions|sessions|grants|rules|keys|connect)(?:/[\w-]{{1,40}})?)?)"
    rf"(?:\?[!-~]{{0,{LONGEST_QUERY}}})?",
    re.ASCII,
)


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
        return Sender("web", self.person.name, person_id=self.person.ids[0])


def _core(request: HTTPConnection) -> Core:
    core: Core = request.app.state.core
    return core


async def admit_agent(core: Core, request: HTTPConnection) -> None:
    """Check a request's key, and keep its agent for `agent_of`."""
    request.state.agent = await agents.by_bearer(core, request.headers.get("authorization"))
    setattr(request.state, agents.HAS_KEY, True)


class _AgentsKey(HTTPBearer):
    """Authenticates a request's key. Its base class puts the scheme in /openapi.json.

    It is the one dependency of an agent's call, since each further one would add to the cost of every call.
    """

    async def __call__(self, request: HTTPConnection) -> None:
        await admit_agent(_core(request), request)


agents_key = _AgentsKey(scheme_name="HTTPBearer")


def agent_of(request: Request) -> Agent:
    agent: Agent = request.state.agent
    return agent


class _AdminsKey(HTTPBearer):
    async def __call__(self, request: HTTPConnection) -> None:
        request.state.admin = await admin_keys.by_bearer(_core(request), request.headers.get("authorization"))


admins_key = _AdminsKey(scheme_name="AdminKey")


def admin_of(request: Request) -> str:
    """Give the hash of the request's admin key."""
    key_hash: str = request.state.admin
    return key_hash


async def same_origin(request: Request) -> None:
    """Refuse a form that another site posts."""
    if request.method in ("GET", "HEAD"):
        return
    origin, core = request.headers.get("origin"), _core(request)
    ours = origin is None or origin == core.policy.base_url or urlsplit(origin).netloc == request.headers.get("host")
    if not ours or request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        raise TurnedAway(pages.message("Refused", "This form was sent from another site.", 403))


async def session_of(request: Request) -> Session | None:
    core = _core(request)
    holder = await sign_in.holder_of(core, "session", request.cookies.get(COOKIE, ""))
    return Session(holder.person, holder.nonce, csrf=core.tokens.derive("csrf", holder.nonce)) if holder else None


async def signed_in(request: Request, _: Annotated[None, Depends(same_origin)]) -> Session:
    """Find the request's session. A form must also carry that session's token."""
    core = _core(request)
    is_form = request.method not in ("GET", "HEAD")
    form = await request.form(max_files=0) if is_form else FormData()
    # For the pages that say why a form was not taken, which show what it held.
    request.state.filled, request.state.csrf = forms.Filled.read(form), forms.text_of(form, "csrf")
    session = await session_of(request)
    if session is None:
        wanted = own_page(request.url.path.removesuffix("/retry") + (f"?{q}" if (q := request.url.query) else ""))
        response = sign_in_page(request, 401, wanted=wanted, unsent=request.state.filled.words)
        if request.headers.get("sec-fetch-dest", "document") == "document" and wanted != "/inbox":
            keep_wanted_page(response, core, wanted)
        raise TurnedAway(response)
    if is_form and not same(request.state.csrf, session.csrf):
        text = "This form is out of date. Reload its page, and try again."
        raise TurnedAway(pages.message("Refused", text, 403, unsent=request.state.filled.words))
    return session


def sign_in_page(request: Request, status: int, notice: str = "", wanted: str = "/inbox", unsent: str = "") -> Response:
    """Draw the page that says how to get a link. With local mail, the one address that there is is filled in."""
    policy, people = _core(request).policy, _core(request).team.people
    values = {
        "by_mail": any(traits(name).sends_sign_in_links for name in policy.channels),
        "by_chat": not all(traits(name).sends_sign_in_links for name in policy.channels),
        "is_local": policy.is_local,
        "address": next((name for name, person in people.items() if policy.is_local and not person.in_file), ""),
    }
    return pages.inbox_page("sign_in.html", status, name=None, notice=notice, wanted=wanted, unsent=unsent, **values)


def own_page(wanted: str | None) -> str:
    """Give the page to go to after signing in, which is never another site's."""
    return wanted if wanted and _OWN_PAGE.fullmatch(wanted) else "/inbox"


def keep_wanted_page(response: Response, core: Core, page: str) -> None:
    for nth, name in enumerate(_WANTED_COOKIES):
        part = page[nth * _COOKIE_CHARS : (nth + 1) * _COOKIE_CHARS]
        set_cookie(response, core, name, part, sign_in.SIGN_IN_SECONDS if part else 0)


def wanted_page(request: Request) -> str:
    return "".join(request.cookies.get(name, "") for name in _WANTED_COOKIES)


def set_cookie(response: Response, core: Core, name: str, value: str, seconds: int) -> None:
    secure = core.policy.base_url.startswith("https")
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")


SignedIn = Annotated[Session, Depends(signed_in)]
