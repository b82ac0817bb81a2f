"""An approval as a kind of question: what it allows, and what its answer sets going."""

from collections.abc import Sequence
from dataclasses import replace

from bridge.approvals import comment_words, denials, objections, options
from bridge.approvals.granting import grants
from bridge.core import events
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import closing
from bridge.questions.kinds import KindTraits, Objection, QuestionKind
from channels.text.fields import Checked
from channels.values import Action, Option, Outcome, Prompt, Receipt, Revoke
from storage.models import Question
from storage.queries import approvals, interruptions, questions, timers
from storage.types import Status, TimerKind

TIME_RAN_OUT = "Time ran out, and nothing ran."
PICK_UP_SECONDS = 3  # a caller that polls is back within this time


class ApprovalKind(QuestionKind):
    traits = KindTraits(
        asks="asks for permission",
        quorum_goal="choose the same option",
        needs_answer=True,
        takes_notes=False,
        words_refuse=True,
        fields_are_edits=True,
        can_relay=False,
        relayed_words_are_the_answer=False,
        can_dismiss=True,
        can_snooze=False,
        why_not_cancel=None,
        matches_after_closing=False,
        agent_waits=True,
        answer_is_collected=False,
        survives_restore=False,
        on_expiry=TIME_RAN_OUT,
    )

    def on_reply(self, tx: Tx, question: Question, person: Person, action: Action) -> Receipt | None:
        if isinstance(action, Revoke):
            return grants.revoke(tx, question, person.name, means_the_call=action.means_the_call)
        return None

    def objection_to(self, chosen: Sequence[Option], form: Checked) -> Objection | None:
        if form.edited and chosen[0].value in options.GRANTS:
            return Objection("edited_grant", "An edited call can be allowed only once. Choose Allow.")
        return None

    def on_close(self, tx: Tx, question: Question, *, was_held: bool) -> Question:
        """Start its grant, and look again shortly whether any call has taken the Allow."""
        if question.execution_note:  # it said that the agent had stopped waiting
            question = questions.change(tx.conn, question.id, execution_note=None)
        if not options.allows(question):
            return question
        timers.put(tx.conn, question.id, TimerKind.UNCLAIMED, tx.now + PICK_UP_SECONDS)
        if not was_held:  # a call that waits takes the Allow before any card could offer to take it back
            question = questions.change(tx.conn, question.id, unclaimed=True)
        if options.gives_grant(question):
            question = grants.start(tx, question)
        return question

    def on_all_away(self, tx: Tx, question: Question, who: str) -> None:
        """Deny it, so that its caller does not wait for days."""
        approvals.update(tx.conn, question.id, nobody_reached=True)
        closing.withdraw(tx, question, f"{denials.UNREACHED} {who}".rstrip())

    def is_news(self, tx: Tx, question: Question) -> bool:
        """Wake a model that was sent back from its call, once a person has answered."""
        is_by_a_person = question.status in (Status.ANSWERED, Status.DECLINED)
        if question.session_id is None or not is_by_a_person:
            return False
        return interruptions.find(tx.conn, question.id) is not None

    def on_late_comment(self, tx: Tx, question: Question, person: Person) -> str:
        """End a grant, and take back an Allow that no call has taken, since the words may be against them."""
        if not options.allows(question) or question.taken_back:
            return "Nothing has run."
        if grants.has_unclaimed_allow(tx, question):
            return grants.revoke(tx, question, person.name, means_the_call=True).message
        had_it = f"The agent had the Allow of {events.ref(question)} already, so its call may have run."
        if grants.holds(tx, question):
            return f"{had_it} {grants.revoke(tx, question, person.name).message}"
        return had_it

    def on_late_talk(self, tx: Tx, question: Question, person: Person, *, may_object: bool) -> str:
        """Take back an Allow that no call has taken. Talk goes on after that, so only an objection does more."""
        if question.unclaimed:
            return self.on_late_comment(tx, question, person)
        if not (may_object and options.allows(question)):
            return ""
        may_be_held = not approvals.get(tx.conn, question.id).reported
        if may_be_held:
            objections.keep_unsent(tx, question)
        return self.on_late_comment(tx, question, person) if may_be_held or grants.holds(tx, question) else ""

    def read_ahead(self, tx: Tx, question: Question) -> None:
        interruptions.read_ahead(tx.conn, question.id)

    def overriding_step(self, tx: Tx, question: Question) -> str | None:
        """Send a model back to its interrupted call, since only a repeat of that call can be given the Allow."""
        if question.taken_back:
            return "The Allow was taken back. Do not run the call."
        if interruptions.find(tx.conn, question.id) is None:
            return None
        if question.closed_at is None:
            return comment_words.REPEAT_TO_WAIT
        if options.allows(question) and grants.has_unclaimed_allow(tx, question):
            return comment_words.REPEAT_TO_RUN
        return None

    def next_step(self, question: Question) -> str | None:
        """Tell an agent that only reads an Allow what it may do."""
        if question.status == Status.ANSWERED and not options.allows(question):
            return "The call was not allowed, so do not make it. Read `answer.text`, and go on without it."
        if not options.allows(question):
            return None
        return "Reading an Allow is no leave to run the call. Only the request that asked for it is given that, once."

    def shown_prompt(self, question: Question, prompt: Prompt) -> Prompt:
        return replace(
            prompt,
            is_approval=True,
            session=None if prompt.agent_session else prompt.session,  # a hook's label says the same
            fields=tuple(replace(field, verbatim=True) for field in prompt.fields),
            execution_note=question.execution_note,
            granted_until=question.granted_until,
            grant_uses=question.grant_uses or 0,
            can_take_back=bool(question.unclaimed),
        )

    def shown_outcome(self, question: Question, outcome: Outcome) -> Outcome:
        denies = question.status == Status.ANSWERED and not options.allows(question)
        return replace(outcome, denies=denies, taken_back=bool(question.taken_back))
