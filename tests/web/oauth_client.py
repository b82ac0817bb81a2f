"""The steps by which an OAuth client connects, one function for each."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlsplit

TEAM = """
people.ana.email = "ana@example.test"
people.ben.email = "ben@example.test"
routes.default.ask = ["ana", "ben"]
routes.secret.ask = ["ben"]
"""
BACK = "http://127.0.0.1:1/callback"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


async def start_with_oauth(world):
    (world.folder / "team.toml").write_text(TEAM)
    return await world.with_email(email_to=None).start(team_file=world.folder / "team.toml", mcp_oauth="true")


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


async def register(world, **more):
    given = {"client_name": "Chat", "redirect_uris": [BACK], "token_endpoint_auth_method": "none"} | more
    return (await world.http.post(f"{world.url}/register", json=given)).json()


async def authorize(world, client_id, **more):
    given = {"client_id": client_id, "response_type": "code", "code_challenge": CHALLENGE, "redirect_uri": BACK}
    return await world.http.get(f"{world.url}/authorize", params=given | {"state": "s"} | more)


async def consent(world, address, headers=None, person="ana", **more):
    form = {"csrf": await world.sign_in(person), "do": "allow", "name": "chat", "route": "default"} | more
    return await world.http.post(address, data=form, headers=headers)


async def code_for(world, client_id, **more):
    agreed = await consent(world, (await authorize(world, client_id)).headers["location"], **more)
    return query_of(agreed.headers["location"])["code"]


async def token(world, client_id, url=None, **form):
    usual = {"grant_type": "authorization_code", "code_verifier": VERIFIER, "redirect_uri": BACK}
    usual = {"grant_type": "refresh_token"} if "refresh_token" in form else usual
    return (await world.http.post(f"{url or world.url}/token", data=usual | {"client_id": client_id} | form)).json()


async def connected(world):
    client_id = (await register(world))["client_id"]
    return client_id, await token(world, client_id, code=await code_for(world, client_id))


async def works(world, tokens):
    return (await world.rest("POST", "/mcp", tokens["access_token"], json={})).status_code != 401
