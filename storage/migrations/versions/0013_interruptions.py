"""A comment interrupts a model's wait for an approval, and the model's repeat of its call goes on with it."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "interruptions",
        sa.Column("question_id", sa.String(), sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("key", sa.String(), nullable=False, index=True),
        sa.Column("waiter_id", sa.String()),
        sa.Column("comments_known", sa.Integer(), nullable=False),
    )
