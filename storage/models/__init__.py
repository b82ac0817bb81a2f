"""The tables.

Queries are SQLAlchemy Core statements over these tables, with no ORM session. They return instances of these classes,
which are snapshots: setting an attribute stores nothing. Times are seconds since the epoch.
"""

from storage.models.agents import AgentKey, OAuthToken
from storage.models.approvals import Approval, Grant, GrantedCall
from storage.models.columns import table_of
from storage.models.deliveries import Delivery, Job, ReplyToken, SentCopy
from storage.models.log import Event, Mark, State
from storage.models.questions import File, FileContent, FileUse, OpenCount, Question, Timer
from storage.models.replies import Signature
from storage.models.tasks import Decision, Placement, Run, Task

__all__ = [
    "AgentKey",
    "Approval",
    "Decision",
    "Delivery",
    "Event",
    "File",
    "FileContent",
    "FileUse",
    "Grant",
    "GrantedCall",
    "Job",
    "Mark",
    "OAuthToken",
    "OpenCount",
    "Placement",
    "Question",
    "ReplyToken",
    "Run",
    "SentCopy",
    "Signature",
    "State",
    "Task",
    "Timer",
    "table_of",
]
