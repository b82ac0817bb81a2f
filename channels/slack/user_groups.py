"""Who is in a Slack user group."""

import asyncio
from collections.abc import Collection

from channels.protocol import Members
from channels.slack.api import FIXES, Json, SlackApi, SlackError
from channels.slack.manifest import GROUPS_SCOPE
from channels.slack.people import is_full_member, profile_of

_LASTING = {
    "missing_scope": f"The Slack app lacks the scope {GROUPS_SCOPE}. {FIXES['missing_scope']}",
    "plan_upgrade_required": "The workspace's Slack plan has no user groups. Name the people in `ask` instead.",
}
_UNKNOWN = "Slack has no such user group. Check its id or handle in the team file."
_DISABLED = "The user group is deactivated. Activate it in Slack, or name another in the team file."


async def members_of(api: SlackApi, names: Collection[str], trusted: Collection[str] = ()) -> dict[str, Members]:
    """Give each group's full members. One call lists every group, and Slack allows only 20 a minute."""
    try:
        listing = await api.call("usergroups.list", include_users="true", include_disabled="true")
    except SlackError as error:
        if error.code not in _LASTING:
            raise
        return dict.fromkeys(names, Members(problem=_LASTING[error.code]))
    groups = {name: _named(listing["usergroups"], name) for name in names}
    users = {user for group in groups.values() if group for user in group.get("users", ())}
    left_out = await _not_full_members(api, users.difference(trusted))
    return {name: _members(group, left_out) for name, group in groups.items()}


def _named(groups: list[Json], name: str) -> Json | None:
    matching = [group for group in groups if name in (group["id"], f"@{group.get('handle', '').lower()}")]
    # A deactivated group may have the handle of one that is in use.
    return min(matching, key=_is_disabled, default=None)


def _is_disabled(group: Json) -> bool:
    return bool(group.get("date_delete"))


def _members(group: Json | None, left_out: Collection[str]) -> Members:
    if group is None:
        return Members(problem=_UNKNOWN)
    if _is_disabled(group):
        return Members(problem=_DISABLED)
    return Members(tuple(user for user in group.get("users", ()) if user not in left_out))


async def _not_full_members(api: SlackApi, users: Collection[str]) -> set[str]:
    ours = (await api.identity())["team_id"]
    profiles = await asyncio.gather(*(profile_of(api, user) for user in users))
    return {user for user, profile in zip(users, profiles, strict=True) if not is_full_member(profile, ours)}
