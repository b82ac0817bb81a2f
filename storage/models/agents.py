"""Agents' keys and tokens, and people's requests to sign in."""

from typing import Any

from sqlmodel import Field, SQLModel

from storage.models.columns import NEVER_REUSED, document, long_text, moment, serial


class AgentKey(SQLModel, table=True):
    __tablename__ = "agent_keys"

    name: str = Field(primary_key=True)
    key_hash: str = Field(unique=True)
    max_hold: int | None
    routes: list[str] = document()
    created_at: float = moment()
    revoked_at: float | None = moment()
    owner: str | None  # the person who connected it by OAuth
    client: str | None  # what that client is known by, whenever it connects
    client_name: str | None  # as the client claims
    disconnected: bool | None  # it was its own person who revoked it, so they may connect it again
    session_owner: str | None  # the id of the person whose sessions these are
    tools: str | None  # `questions`, if it is listed only those
    admin: bool | None  # it is for the admin routes, and is no agent's. A name never changes from one kind to the other


class OAuthToken(SQLModel, table=True):
    """The hash of a code, an access token or a refresh token. Those from one consent share a `consent_id`."""

    __tablename__ = "oauth_tokens"

    token_hash: str = Field(primary_key=True)
    kind: str
    consent_id: str = Field(index=True)
    agent: str
    key_hash: str  # the agent's at the time, so that nothing outlives a revocation
    client_hash: str
    resource: str
    expires_at: float = moment()
    used_at: float | None = moment()
    details: dict[str, Any] = document()  # the authorization request


class SignInRequest(SQLModel, table=True):
    """A sign-in link that was sent. Only so many are sent to a person in a day."""

    __tablename__ = "sign_in_requests"
    __table_args__ = (NEVER_REUSED,)

    number: int = serial()
    person_id: str = Field(index=True)
    from_card: bool  # it was asked for on a card's page. Those are counted apart from what anyone can ask for
    at: float = moment()


class SignInPage(SQLModel, table=True):
    """The page that a sign-in link leads on to, where its address is too long to go in the link."""

    __tablename__ = "sign_in_pages"

    name: str = Field(primary_key=True)
    address: str = long_text()
    at: float = moment()
