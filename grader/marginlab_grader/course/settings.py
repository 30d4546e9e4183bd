"""What marginlab.toml may hold. Each type's description is what a wrong value is told."""

import re
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta

from marginlab_grader.course.limits import MEGABYTE, Limits
from marginlab_grader.course.policy.late import LatePolicy
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.stored import refuse_newer

SETTINGS_FILE = "marginlab.toml"
SETTINGS_FORMAT = 1
CANVAS_COURSE = re.compile(
    r"(?P<site>https://[^/@\s?#]+|http://(127\.0\.0\.1|localhost)(:\d+)?)/courses/(?P<id>\d+)(/.*)?"
)

Table = Annotated[dict[str, Any], Meta(description="a table, with its name in [] as a heading")]
Days = Annotated[int, Meta(ge=0, le=366, description="a whole number from 0 to 366")]
Limit = Annotated[float, Meta(gt=0, lt=1e9, description="a positive number")]
NotGiven = Annotated[
    dict[str, dict[str, Literal["excuse", "give"]]],
    Meta(description='lines such as written_x = "excuse" (or "give") under [not_given.LESSON]'),
]
TOP = {
    "format": Annotated[int, Meta(ge=1, description="a whole number")],
    "timezone": Annotated[str, Meta(description='a name such as "Europe/Zurich"')],
    "not_given": NotGiven,
    **dict.fromkeys(["limits", "late", "due", "canvas", "gradescope"], Table),
}
LIMITS = dict.fromkeys(vars(Limits()), Limit) | {
    "unconfined": Annotated[bool, Meta(description="true or false")]
}
LATE = {
    "grace_minutes": Annotated[float, Meta(ge=0, le=10080, description="a number from 0 to 10080")],
    "percent_per_day": Annotated[float, Meta(ge=0, le=100, description="a number from 0 to 100")],
    "slip_days": Days,
    "last_day": Days,
}
Requirement = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][^\r\n]*\Z")]
GRADESCOPE = dict.fromkeys(["memory_mb", "notebook_seconds"], Limit) | {
    "timeout_minutes": Annotated[
        int, Meta(ge=1, le=600, description="a whole number from 1 to 600")
    ],
    "packages": Annotated[list[Requirement], Meta(description='a list such as ["pandas>=2"]')],
}


class Gradescope(msgspec.Struct, frozen=True):
    packages: list[str] = []
    memory_mb: float | None = None  # these two take the place of those in [limits]
    notebook_seconds: float | None = None
    timeout_minutes: int = 10  # as the assignment has it in Gradescope


class CanvasCourse(msgspec.Struct, frozen=True):
    site: str
    number: int


def read_settings(path: Path) -> dict[str, Any]:
    """The settings by name, as a `Course` takes them."""
    if path.stat().st_size > MEGABYTE:
        raise UserError(f"{SETTINGS_FILE} is over the limit of 1 MB, so it is not the settings.")
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UserError(f"{SETTINGS_FILE} is not TOML saved as UTF-8: {error}") from None
    if isinstance(given.get("format"), int):
        refuse_newer(SETTINGS_FILE, given["format"], SETTINGS_FORMAT)
    _check(given, TOP, "setting")
    limits, late = given.get("limits", {}), given.get("late")
    _check(limits, LIMITS, "limit")
    _check(late or {}, LATE, "setting of [late]")
    _check(gradescope := given.get("gradescope", {}), GRADESCOPE, "setting of [gradescope]")
    zone = _timezone(given.get("timezone", "UTC"))
    return {
        "timezone": zone,
        "limits": Limits(**limits),
        "not_given": given.get("not_given", {}),
        "late": None if late is None else LatePolicy(**late),
        "due": {name: _due(name, time, zone) for name, time in given.get("due", {}).items()},
        "canvas": _canvas(given["canvas"]) if "canvas" in given else None,
        "gradescope": Gradescope(**gradescope),
    }


def _check(table: dict[str, Any], types: dict[str, Any], what: str) -> None:
    for name, value in table.items():
        if name not in types:
            raise UserError(f"{SETTINGS_FILE}: {name} is no {what}. They are {', '.join(types)}.")
        try:
            msgspec.convert(value, types[name])
        except msgspec.ValidationError:
            wanted = get_args(types[name])[-1].description
            raise UserError(f"{SETTINGS_FILE}: {name} must be {wanted}, not {value!r}.") from None


def _timezone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(
            f'{SETTINGS_FILE}: {name!r} is no time zone. Use a name such as "Europe/Zurich".'
        ) from None


def _due(lesson: str, written: object, zone: ZoneInfo) -> datetime:
    try:
        time = datetime.fromisoformat(str(written))
    except ValueError:
        time = datetime.min
    if ":" not in str(written) or not 1970 < time.year < 9000:
        raise UserError(
            f"{SETTINGS_FILE}: under [due], {lesson} needs a date and a time of day, year "
            f"first, such as 2027-02-01 17:00:00, not {written}."
        )
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def _canvas(table: dict[str, Any]) -> CanvasCourse:
    found = CANVAS_COURSE.fullmatch(str(table.get("url")))
    if not found or len(table) > 1:
        raise UserError(
            f'{SETTINGS_FILE}: [canvas] holds one line, url = "https://SITE/courses/NUMBER". '
            "The token belongs in the environment, as CANVAS_TOKEN."
        )
    return CanvasCourse(found["site"], int(found["id"]))
