"""What `request_input` asks, with what a task adds: asking keeps the run's claim, and an outcome hands it back."""

from bridge.core.agents import Agent
from bridge.core.transaction import Tx
from bridge.questions.arguments import AskArguments
from bridge.questions.kinds import NO_TASK, PlainQuestion, TaskLink
from bridge.questions.shapes import Credentials
from bridge.tasks import leases
from storage.models import Question
from storage.queries import placements


class QuestionWithTasks(PlainQuestion):
    def on_ask(
        self, tx: Tx, agent: Agent, arguments: AskArguments, *, is_repeat: bool
    ) -> tuple[AskArguments, TaskLink]:
        if not (arguments.id and arguments.run_id and arguments.lease_token):
            return arguments, NO_TASK
        task = leases.existing_task(tx, agent, arguments.id)
        run, generation = leases.identify(tx, agent, arguments.run_id, arguments.lease_token, task.id)
        # Any token of the run repeats a question. Only a working one asks a new one.
        if not is_repeat or (generation >= run.generation and leases.is_live(tx, run)):
            leases.use(tx, run, generation)
        # Naming another project must not lead off the task's route.
        if tx.team.route_of_project(task.project) or not arguments.project:
            arguments = arguments.model_copy(update={"project": task.project})
        routes = placements.routes_of(tx.conn, task.id)
        link = TaskLink(task_id=task.id, title=task.title, routes=routes, run_id=run.id, run_generation=generation)
        return arguments, link

    def on_return(self, tx: Tx, question: Question) -> None:
        """Start the lease afresh, since the outcome no longer keeps the claim."""
        if run := leases.live_run_of(tx, question):
            leases.renew(tx, run)

    def credentials(self, tx: Tx, question: Question) -> Credentials:
        """Give what an outcome hands to the run that asked."""
        if question.closed_at is None:
            return {}
        run = leases.live_run_of(tx, question)
        if run is None:
            return {}
        generation = max((question.run_generation or 0) + 1, run.generation)
        return {"runId": run.id, "leaseToken": leases.token(tx, run, generation)}
