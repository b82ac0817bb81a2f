"""One dataclass for each event. Its name and fields are stored and public: docs/reference/api.md lists them."""

from bridge.core.event_types import approvals, deliveries, questions, records, sessions
from bridge.core.event_types.base import EventType, QuestionEvent

ABOUT_A_QUESTION: tuple[type[QuestionEvent], ...] = (
    questions.Asked,
    questions.Parked,
    questions.Voted,
    questions.VoteWithdrawn,
    questions.Commented,
    questions.Messaged,
    questions.ReadBack,
    questions.Refused,
    questions.DefaultWithdrawn,
    questions.Reminded,
    questions.Escalated,
    questions.HandOverFailed,
    questions.Answered,
    questions.Declined,
    questions.Expired,
    questions.Cancelled,
    deliveries.Delivered,
    deliveries.DeliveryDelayed,
    deliveries.DeliveryFailed,
    deliveries.RedrawFailed,
    deliveries.ReminderFailed,
    deliveries.MessageFailed,
    deliveries.UploadFailed,
    approvals.CallUnclaimed,
    approvals.CallEnded,
    approvals.RanAnyway,
    approvals.GrantUsed,
    approvals.GrantEnded,
    sessions.SessionTold,
    sessions.InstructionExpired,
)
OTHERS: tuple[type[EventType], ...] = (
    approvals.RuleApplied,
    records.TaskStarted,
    records.TaskReleased,
    records.TaskCompleted,
    records.DecisionRecorded,
    records.AgentConnected,
    records.Restored,
    sessions.SessionStopped,
    sessions.SessionResumed,
)
