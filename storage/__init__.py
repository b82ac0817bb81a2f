"""Tables and queries, for SQLite and PostgreSQL. One module of queries per noun."""
