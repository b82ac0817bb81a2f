"""What writes need to run side by side: counts in slots, and events that wait for their ids."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

TRIGGERS = {
    "count_opened": ("INSERT", "NEW.closed_at IS NULL", "NEW", 1),
    "count_closed": ("UPDATE OF closed_at", "OLD.closed_at IS NULL AND NEW.closed_at IS NOT NULL", "OLD", -1),
    "count_deleted": ("DELETE", "OLD.closed_at IS NULL", "OLD", -1),
}
ADD_TO_COUNT = """
CREATE FUNCTION add_to_count(counted text, change integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE free bigint;
BEGIN
    SELECT slot INTO free FROM open_counts WHERE key = counted LIMIT 1 FOR UPDATE SKIP LOCKED;
    INSERT INTO open_counts (key, slot, size) VALUES (counted, coalesce(free, txid_current()), change)
    ON CONFLICT (key, slot) DO UPDATE SET size = open_counts.size + change;
END $$"""
CHECK_OPEN_COUNT = """
CREATE FUNCTION check_open_count(counted text, most integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('limit of ' || counted, 0));
    IF (SELECT sum(size) FROM open_counts WHERE key = counted) > most THEN
        RAISE serialization_failure USING MESSAGE = 'another ask has taken the last place';
    END IF;
END $$"""


def upgrade() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    for name in TRIGGERS:
        op.execute(f"DROP TRIGGER {name}" if is_sqlite else f"DROP FUNCTION {name} CASCADE")
    _count_in_slots()
    if not is_sqlite:
        op.execute(ADD_TO_COUNT)
        op.execute(CHECK_OPEN_COUNT)
    for name, (when, condition, row, change) in TRIGGERS.items():
        trigger = f"CREATE TRIGGER {name} AFTER {when} ON questions FOR EACH ROW WHEN ({condition})"
        agent, route = f"'agent:' || {row}.agent", f"'route:' || {row}.route"
        if is_sqlite:
            op.execute(
                f"""{trigger} BEGIN
                    INSERT INTO open_counts (key, slot, size) VALUES ({agent}, 0, {change}), ({route}, 0, {change})
                    ON CONFLICT (key, slot) DO UPDATE SET size = size + excluded.size; END"""
            )
        else:
            op.execute(
                f"""CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    PERFORM add_to_count({agent}, {change}), add_to_count({route}, {change}); RETURN NULL; END $$"""
            )
            op.execute(f"{trigger} EXECUTE FUNCTION {name}()")
    op.create_table(
        "new_events",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("agent", sa.String()),
        sa.Column("question_id", sa.String()),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("needs_webhook", sa.Boolean(), nullable=False),
    )


def _count_in_slots() -> None:
    op.drop_table("open_counts")
    op.create_table(
        "open_counts",
        sa.Column("key", sa.String(), primary_key=True),
        sa.Column("slot", sa.BigInteger(), primary_key=True),
        sa.Column("size", sa.Integer(), nullable=False),
    )
    for column in ("agent", "route"):
        op.execute(
            f"""INSERT INTO open_counts (key, slot, size)
                SELECT '{column}:' || {column}, 0, count(*) FROM questions WHERE closed_at IS NULL GROUP BY {column}"""
        )
