"""The kinds of column and index that the tables share."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Double,
    Index,
    Integer,
    Table,
    Text,
    text,
)
from sqlmodel import AutoString, Field, SQLModel

# SQLite only numbers rows by itself in a column that is declared INTEGER.
Serial = BigInteger().with_variant(Integer(), "sqlite")
# Without this SQLite would hand out the number of a deleted row again.
NEVER_REUSED = {"sqlite_autoincrement": True}


def serial() -> Any:
    return Field(primary_key=True, sa_type=Serial)


def moment() -> Any:
    return Field(sa_type=Double)


def document() -> Any:
    return Field(sa_type=JSON(none_as_null=True))


def named() -> Any:
    """An enum, stored as its value."""
    return Field(sa_type=AutoString)


def long_text() -> Any:
    return Field(sa_type=Text)


def partial(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where))


def table_of(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


def owning_question(*, primary_key: bool = False) -> Any:
    """The id of the question that a row belongs to, and is removed with."""
    return Field(foreign_key="questions.id", ondelete="CASCADE", primary_key=primary_key, index=not primary_key)
