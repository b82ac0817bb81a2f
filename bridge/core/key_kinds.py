"""Telling an admin key from an agent's by its text, where there is no database to ask. It grants nothing."""

ADMIN_PREFIX = "abk_admin_"
NOT_FOR_ADMINS = "An admin key cannot ask or answer. Use an agent's key, from `askbridge keys add NAME`."


def is_admin_key(key: str) -> bool:
    return key.startswith(ADMIN_PREFIX)
