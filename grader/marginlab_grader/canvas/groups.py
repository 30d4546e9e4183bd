"""The groups that Canvas marks as one."""

from typing import Any


def groups_marked_as_one(remote: Any, assignment: Any) -> list[list[str]]:
    """Their present members, whom a mark for any of them reaches.

    A submission names only the group that it was made in, so it misses those who joined later.
    """
    category = getattr(assignment, "group_category_id", None)
    if not category or getattr(assignment, "grade_group_students_individually", False):
        return []
    groups = (each for each in remote.get_groups() if each.group_category_id == category)
    return [[str(user.id) for user in group.get_users()] for group in groups]
