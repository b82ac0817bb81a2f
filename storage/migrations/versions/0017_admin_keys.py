"""A key may be an admin's."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("agent_keys", sa.Column("admin", sa.Boolean()))
