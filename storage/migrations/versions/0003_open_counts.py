"""Counts of open questions, kept by triggers."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

OPENED = """INSERT INTO open_counts (key, size) VALUES ('agent:' || NEW.agent, 1), ('route:' || NEW.route, 1)
            ON CONFLICT (key) DO UPDATE SET size = open_counts.size + 1;"""
CLOSED = "UPDATE open_counts SET size = size - 1 WHERE key IN ('agent:' || OLD.agent, 'route:' || OLD.route);"
TRIGGERS = {
    "count_opened": ("INSERT", "NEW.closed_at IS NULL", OPENED),
    "count_closed": ("UPDATE OF closed_at", "OLD.closed_at IS NULL AND NEW.closed_at IS NOT NULL", CLOSED),
    "count_deleted": ("DELETE", "OLD.closed_at IS NULL", CLOSED),
}


def upgrade() -> None:
    op.create_table(
        "open_counts", sa.Column("key", sa.String(), primary_key=True), sa.Column("size", sa.Integer(), nullable=False)
    )
    for column in ("agent", "route"):
        op.execute(
            f"""INSERT INTO open_counts (key, size)
                SELECT '{column}:' || {column}, count(*) FROM questions WHERE closed_at IS NULL GROUP BY {column}"""
        )
    for name, (change, condition, body) in TRIGGERS.items():
        trigger = f"CREATE TRIGGER {name} AFTER {change} ON questions FOR EACH ROW WHEN ({condition})"
        if op.get_bind().dialect.name == "sqlite":
            op.execute(f"{trigger} BEGIN {body} END")
        else:
            op.execute(
                f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} RETURN NULL; END $$"
            )
            op.execute(f"{trigger} EXECUTE FUNCTION {name}()")
