"""Reading the parts of marginlab.toml."""

from dataclasses import fields
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from marginlab_grader.course.limits import Limits
from marginlab_grader.plumbing.errors import UserError

SETTINGS_FILE = "marginlab.toml"


def read_timezone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(
            f'{SETTINGS_FILE}: {name!r} is no time zone. Use a name such as "Europe/Zurich".'
        ) from None


def read_limits(settings: object) -> Limits:
    if not isinstance(settings, dict):
        raise UserError(f"{SETTINGS_FILE}: limits must be a table, headed [limits].")
    names = [field.name for field in fields(Limits)]
    for name, value in settings.items():
        if name not in names:
            raise UserError(f"{SETTINGS_FILE}: {name} is no limit. They are {', '.join(names)}.")
        if type(value) not in (int, float) or not 0 < value < 1e9:
            raise UserError(f"{SETTINGS_FILE}: {name} must be a positive number, not {value!r}.")
    return Limits(**settings)


def read_not_given(settings: object) -> dict[str, dict[str, str]]:
    example = f'{SETTINGS_FILE}: write, for example, written_x = "excuse" (or "give") under'
    if not isinstance(settings, dict):
        raise UserError(f"{example} [not_given.LESSON].")
    for decisions in settings.values():
        if not isinstance(decisions, dict) or any(
            each not in ("excuse", "give") for each in decisions.values()
        ):
            raise UserError(f"{example} [not_given.LESSON], with the lesson's full name.")
    return settings
