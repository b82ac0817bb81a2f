"""The kinds of question, by their stored names."""

from bridge.approvals.kind import ApprovalKind
from bridge.messages.notices import NoticeKind
from bridge.questions.kinds import QuestionKind
from bridge.tasks.question_kind import QuestionWithTasks
from bridge.tasks.review_kind import ReviewKind
from storage.types import Kind

KINDS: dict[Kind, QuestionKind] = {
    Kind.QUESTION: QuestionWithTasks(),
    Kind.REVIEW: ReviewKind(),
    Kind.APPROVAL: ApprovalKind(),
    Kind.NOTICE: NoticeKind(),
}
