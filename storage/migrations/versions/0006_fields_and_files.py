"""A question's fields, and files to look at."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("questions", sa.Column("fields", sa.JSON()))
    op.add_column("questions", sa.Column("attachments", sa.JSON()))
    op.create_table(
        "files",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("uploaded_at", sa.Double(), nullable=False),
    )
    op.create_index("ix_files_digest", "files", ["digest"])
    op.create_index("files_by_agent", "files", ["agent", "uploaded_at"])
    op.create_table(
        "file_contents",
        sa.Column("file_id", sa.String(), sa.ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "file_uses",
        sa.Column("question_id", sa.String(), sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("file_id", sa.String(), sa.ForeignKey("files.id"), primary_key=True),
    )
    op.create_index("ix_file_uses_file_id", "file_uses", ["file_id"])
