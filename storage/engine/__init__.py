"""Transactions and statements, and what differs between SQLite and PostgreSQL."""
