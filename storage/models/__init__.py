"""The tables.

Queries are SQLAlchemy Core statements over these tables, with no ORM session. They return instances of these classes,
which are snapshots: setting an attribute stores nothing. Times are seconds since the epoch.
"""

from storage.models.agents import AgentKey, OAuthToken, SignInPage, SignInRequest
from storage.models.approvals import Approval, Grant, GrantedCall, HookWait, TerminalPrompt
from storage.models.columns import table_of
from storage.models.deliveries import Delivery, Job, ReplyToken, SentCopy, TwinMessage
from storage.models.interruptions import Interruption
from storage.models.log import Event, Mark, NewEvent, RemovedEvent, State
from storage.models.questions import File, FileContent, FileUse, OpenCount, Question, Timer
from storage.models.replies import AgentMessage, Comment, Draft, FormReceipt, PageEntries, Signature, TypedEntries
from storage.models.rules import RuleCount, RuledCall, RuleUse
from storage.models.sessions import AgentSession, News
from storage.models.tasks import Decision, Placement, Run, Task

__all__ = [
    "AgentKey",
    "AgentMessage",
    "AgentSession",
    "Approval",
    "Comment",
    "Decision",
    "Delivery",
    "Draft",
    "Event",
    "File",
    "FileContent",
    "FileUse",
    "FormReceipt",
    "Grant",
    "GrantedCall",
    "HookWait",
    "Interruption",
    "Job",
    "Mark",
    "NewEvent",
    "News",
    "OAuthToken",
    "OpenCount",
    "PageEntries",
    "Placement",
    "Question",
    "RemovedEvent",
    "ReplyToken",
    "RuleCount",
    "RuleUse",
    "RuledCall",
    "Run",
    "SentCopy",
    "SignInPage",
    "SignInRequest",
    "Signature",
    "State",
    "Task",
    "TerminalPrompt",
    "Timer",
    "TwinMessage",
    "TypedEntries",
    "table_of",
]
