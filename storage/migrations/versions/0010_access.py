"""Tasks and decisions have routes, people have ids, and a person's own Disconnect is told from a revocation."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_state = sa.table("state", sa.column("key"), sa.column("value", sa.JSON()))


def upgrade() -> None:
    op.add_column("agent_keys", sa.Column("disconnected", sa.Boolean()))
    op.add_column("questions", sa.Column("granted_by", sa.String()))
    op.add_column("deliveries", sa.Column("out_of_reach", sa.Boolean()))
    op.add_column("deliveries", sa.Column("without_files", sa.Boolean()))
    op.add_column("reply_tokens", sa.Column("read_back", sa.String()))
    _name_givers()
    _place_records()
    _give_ids()


def _name_givers() -> None:
    questions = sa.table("questions", sa.column("id"), sa.column("granted_by"), sa.column("outcome", sa.JSON()))
    granted = sa.select(questions.c.id, questions.c.outcome).where(sa.text("granted_until IS NOT NULL"))
    for question_id, outcome in op.get_bind().execute(granted).all():
        op.get_bind().execute(questions.update().where(questions.c.id == question_id).values(granted_by=outcome["by"]))


def _place_records() -> None:
    """Put each on the routes of its task's key, or else of its own. The server then moves those with a project."""
    op.create_table(
        "placements",
        sa.Column("subject", sa.String(), primary_key=True),
        sa.Column("route", sa.String(), primary_key=True),
    )
    keys = sa.table("agent_keys", sa.column("name"), sa.column("routes", sa.JSON()))
    authors = """
        SELECT id, agent FROM tasks
        UNION ALL SELECT d.id, COALESCE(t.agent, d."by") FROM decisions d LEFT JOIN tasks t ON t.id = d.task_id
    """
    place = sa.text(f"INSERT INTO placements SELECT id, :route FROM ({authors}) authors WHERE agent = :agent")
    for name, routes in op.get_bind().execute(keys.select()).all():
        for route in set(routes):
            op.get_bind().execute(place, {"agent": name, "route": route})
    unplaced = "NOT EXISTS (SELECT 1 FROM placements WHERE subject = authors.id)"
    op.execute(f"INSERT INTO placements SELECT id, 'default' FROM ({authors}) authors WHERE {unplaced}")


def _give_ids() -> None:
    chosen = _state.c.key == "team"
    team = op.get_bind().scalar(sa.select(_state.c.value).where(chosen))
    if team is None:
        return
    # Someone who is not in the team file has their one address as their name.
    members = {
        name: {"places": places, "in_file": [address for _, address in places] != [name]}
        for name, places in team["people"].items()
    }
    roster = {
        "people": {name: {**member, "ids": [secrets.token_hex(8)]} for name, member in members.items()},
        "routes": {
            name: {
                "id": secrets.token_hex(8),
                "people": [members[each] for each in ask],
                "projects": [],
                "deleted": False,
            }
            for name, ask in team["routes"].items()
        },
    }
    op.get_bind().execute(_state.update().where(chosen).values(value=roster))
