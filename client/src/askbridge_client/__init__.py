"""Ask a person, or have them approve a call, through an askbridge server."""

from askbridge_client.clients import AsyncClient, Client
from askbridge_client.errors import AskbridgeError, Denied, Refused, Unanswered, Unavailable
from askbridge_client.values import Answer, Approval, Call, Comment, Message

__all__ = [
    "Answer",
    "Approval",
    "AskbridgeError",
    "AsyncClient",
    "Call",
    "Client",
    "Comment",
    "Denied",
    "Message",
    "Refused",
    "Unanswered",
    "Unavailable",
]
