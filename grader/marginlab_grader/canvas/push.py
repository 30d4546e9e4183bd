"""`marginlab canvas push`: marks and feedback pages, one student at a time.

Each student's mark and comment go in one request, and the comment names its page's digest. So
Canvas itself shows what a push that was cut off has still to do.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from marginlab_grader.batch.leads import add_leads
from marginlab_grader.canvas.connection import TROUBLE, canvas_course, cause_of
from marginlab_grader.canvas.deadlines import EXCUSED
from marginlab_grader.canvas.groups import groups_marked_as_one
from marginlab_grader.canvas.link import find_assignment, remember
from marginlab_grader.course.folder import Course
from marginlab_grader.pages.feedback import feedback_page
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest
from marginlab_grader.plumbing.words import plain_number, rounded
from marginlab_grader.record.facts import CanvasAssignment, LeftInCanvas
from marginlab_grader.standings.rows import LessonStandings, Standing, flagged_rows
from marginlab_grader.steps.opening import OpenCourse, opened

COMMENT = "Your feedback is attached. marginlab page "
INCLUDE = ["submission_comments", "submission_history"]
MOST_FAILURES_IN_A_ROW = 3

Mark = float | str | None


@dataclass(frozen=True)
class Wanted:
    """What Canvas should hold for one student."""

    row: Standing
    user: str
    mark: float | str
    page: bytes
    owns_lateness: bool  # marginlab has ruled on it, so Canvas must deduct nothing

    @property
    def comment(self) -> str:
        return COMMENT + digest(self.page)[:12]

    def changes(self, submission: Any) -> dict[str, Any]:
        """The fields of the submission to send."""
        fields: dict[str, Any] = {}
        if _mark_in(submission) != self.mark:
            is_number = isinstance(self.mark, float)
            fields = {"posted_grade": f"{self.mark:.2f}"} if is_number else {"excuse": True}
        is_late = getattr(submission, "late", False) or getattr(submission, "points_deducted", 0)
        if self.owns_lateness and is_late:
            fields["late_policy_status"] = "none"
        return fields

    def lacks_page(self, submission: Any) -> bool:
        comments = sorted(getattr(submission, "submission_comments", []), key=lambda c: c["id"])
        ours = [
            text for each in comments if (text := each.get("comment") or "").startswith(COMMENT)
        ]
        return bool(self.page) and ours[-1:] != [self.comment]


def push(
    course: Course,
    lesson: str,
    asked: str | None = None,
    yes: bool = False,
    overwrite: Collection[str] = (),
) -> tuple[list[str], bool]:
    """What the instructor should be told, and whether nothing failed."""
    with opened(course) as current, canvas_course(course) as remote:
        assignment, link = find_assignment(current, remote, lesson, asked)
        _refuse_what_takes_no_points(assignment)
        standings = current.standings(lesson)
        if unknown := set(overwrite) - {row.student for row in standings.students}:
            raise UserError(f"--overwrite names no student of {lesson}: {', '.join(unknown)}.")
        there = {str(each.user_id): each for each in assignment.get_submissions(include=INCLUDE)}
        pushing = Push(current, standings, assignment, link, overwrite)
        plan = pushing.plan(there, groups_marked_as_one(remote, assignment))
        said = [*standings.notes, *standings.rubric_warnings()]
        said.append(f"{lesson} goes to {assignment.name}, out of {assignment.points_possible:g}.")
        done = [pushing.describe(each, there[each.user]) for each in plan]
        if yes:
            remember(current, link)
            done = pushing.send_all(plan)
        done = list(filter(None, done))
    said += [*done, *pushing.left, *standings.describe_missing(), *pushing.failed]
    said += flagged_rows([each.row for each in plan])
    if any(getattr(there[each.user], "late", False) and not each.owns_lateness for each in plan):
        said.append("Where marginlab has no late policy or no time, Canvas's own policy applies.")
    if getattr(assignment, "post_manually", False):
        said.append("Students see nothing until you post this assignment's grades in Canvas.")
    if not yes:
        said.append(f"Nothing was sent. With --yes, {len(done)} students would change in Canvas.")
    else:
        again = " Run this again to send the rest." if pushing.failed else ""
        said.append(f"{len(done)} students were changed in Canvas.{again}")
    return said, not pushing.failed


def _refuse_what_takes_no_points(assignment: Any) -> None:
    if getattr(assignment, "grading_type", "points") in ("pass_fail", "not_graded"):
        raise UserError(f"{assignment.name} is not marked in points in Canvas. Nothing was sent.")
    if not getattr(assignment, "points_possible", None):
        raise UserError(f"{assignment.name} is worth no points in Canvas. Nothing was sent.")
    if getattr(assignment, "moderated_grading", False):
        raise UserError(f"{assignment.name} has moderated grading, which push cannot do.")


def _mark_in(submission: Any) -> Mark:
    """The mark as it was entered, before any deduction of Canvas's."""
    if getattr(submission, "excused", False):
        return EXCUSED
    score = getattr(submission, "entered_score", getattr(submission, "score", None))
    return None if score is None else rounded(float(score))


def _shown(mark: Mark) -> str:
    return mark if isinstance(mark, str) else plain_number(mark) or "no mark"


class Push:
    def __init__(
        self,
        current: OpenCourse,
        standings: LessonStandings,
        assignment: Any,
        link: CanvasAssignment,
        overwrite: Collection[str],
    ) -> None:
        self._current, self._standings, self._assignment = current, standings, assignment
        self._link, self._overwrite = link, overwrite
        self._has_policy = standings.deadlines.has_policy
        add_leads(current, standings)
        self._with_their_group: dict[str, list[str]] = {}
        self._excused: set[str] = set()  # once the plan is carried out
        self._not_yet_excused: set[str] = set()
        self.left: list[str] = []
        self.failed: list[str] = []

    def plan(self, there: dict[str, Any], groups: list[list[str]]) -> list[Wanted]:
        """Excusals come first. Canvas excuses one person, whom a group's mark then skips."""
        wanted = {}
        self._with_their_group = {user: members for members in groups for user in members}
        for row in (each for each in self._standings.students if each.status != "missing"):
            user = row.person.ids.get("Canvas", "")
            if user not in there:
                self._leave(row, "is not in Canvas's assignment; `canvas pull` links the ids")
            elif row.total is None and row.status != EXCUSED:
                self._leave(row, f"is {row.status}")
            elif row.status == EXCUSED and row.receipt and row.receipt.is_excused:
                continue  # it came from Canvas, where it may since have been taken back
            elif self._is_ours_to_change(each := self._wanted(row, user), there[user]):
                wanted[user] = each
        self._excused = {user for user in there if _mark_in(there[user]) == EXCUSED} - wanted.keys()
        self._excused |= {user for user in wanted if wanted[user].mark == EXCUSED}
        for members in groups:
            marked = [user for user in members if user not in self._excused]
            marks = {wanted[user].mark if user in wanted else None for user in marked}
            for user in marked if len(marks) > 1 else []:
                if user in wanted:
                    self._leave(
                        wanted.pop(user).row,
                        "would change their whole group's mark, which is not the same for all. In "
                        "Canvas, choose to assign grades to each student individually",
                    )
        return sorted(wanted.values(), key=lambda each: each.mark != EXCUSED)

    def describe(self, wanted: Wanted, submission: Any) -> str:
        fields, parts = wanted.changes(submission), []
        if fields.keys() - {"late_policy_status"}:
            parts.append(f"{_shown(_mark_in(submission))} → {_shown(wanted.mark)}")
        if "late_policy_status" in fields:
            parts.append("no deduction by Canvas")
        if wanted.lacks_page(submission):
            parts.append("feedback page")
        return f"  {wanted.row.label}: {', '.join(parts)}" if parts else ""

    def send_all(self, plan: list[Wanted]) -> list[str]:
        done, failures = [], 0
        for wanted in plan:
            if self._not_yet_excused & set(self._reached_by(wanted)):
                self._leave(wanted.row, "is in a group with a student whose excusal failed")
                continue
            try:
                done.append(self._send(wanted))
                failures = 0
            except TROUBLE as error:
                self.failed.append(f"Failed for {wanted.row.label}: {cause_of(error)}.")
                self._not_yet_excused |= {wanted.user} & self._excused
                if (failures := failures + 1) == MOST_FAILURES_IN_A_ROW:
                    break
        return done

    def _send(self, wanted: Wanted) -> str:
        # Read again, since a class takes minutes and a marker may be at work in Canvas.
        submission = self._assignment.get_submission(wanted.user, include=INCLUDE)
        if not self._is_ours_to_change(wanted, submission):
            return ""
        said, request = self.describe(wanted, submission), {}
        if fields := wanted.changes(submission):
            request["submission"] = fields
        if wanted.lacks_page(submission):
            file = self._upload(submission, wanted.page)
            request["comment"] = {"text_comment": wanted.comment, "file_ids": [file]}
            if attempt := _attempt_that_counts(wanted.row, submission):
                request["comment"]["attempt"] = attempt
        if request:
            users = [
                u for u in self._reached_by(wanted) if u == wanted.user or u not in self._excused
            ]
            self._note_left({user: [*self._left_there(user), wanted.mark] for user in users})
            submission.edit(**request)
        if self._left_there(wanted.user) != [wanted.mark]:
            self._note_left({wanted.user: [wanted.mark]})
        self._current.note_sent(self._standings.lesson, [wanted.row])
        return said

    def _reached_by(self, wanted: Wanted) -> list[str]:
        alone = [wanted.user]
        return alone if wanted.mark == EXCUSED else self._with_their_group.get(wanted.user, alone)

    def _left_there(self, user: str) -> list[Mark]:
        """What marginlab left in Canvas, and what it was sending when it was last cut off."""
        place = self._link.course, self._link.assignment, user
        return self._current.record.left_in_canvas.get(place, [None])

    def _note_left(self, marks: dict[str, list[Mark]]) -> None:
        place = self._link.course, self._link.assignment
        self._current.record.add(LeftInCanvas(*place, user, each) for user, each in marks.items())

    def _upload(self, submission: Any, page: bytes) -> int:
        """canvasapi's own upload would post a second comment."""
        request, name = submission._requester.request, f"feedback-{self._standings.lesson}.html"
        place = f"courses/{submission.course_id}/assignments/{submission.assignment_id}"
        ticket = request(
            "POST",
            f"{place}/submissions/{submission.user_id}/comments/files",
            name=name,
            size=len(page),
            content_type="text/html",
        ).json()
        fields = [*ticket["upload_params"].items(), ("file", (name, page, "text/html"))]
        stored = request("POST", _url=ticket["upload_url"], _kwargs=fields)
        if not stored.content and "Location" in stored.headers:
            stored = request("GET", _url=stored.headers["Location"])
        return stored.json()["id"]

    def _wanted(self, row: Standing, user: str) -> Wanted:
        if row.total is None:
            return Wanted(row, user, EXCUSED, b"", False)
        share = row.total / row.maximum if row.maximum else 0.0
        is_shared = user in self._with_their_group  # Canvas may show such a comment to them all
        page = feedback_page(self._current, self._standings, row, is_shared)
        mark = rounded(float(share * self._assignment.points_possible))
        ruled = self._has_policy and row.lateness is not None
        return Wanted(row, user, mark, page.encode(errors="replace"), ruled)

    def _is_ours_to_change(self, wanted: Wanted, submission: Any) -> bool:
        row, mark = wanted.row, _mark_in(submission)
        if _has_newer_attempt(row, submission):
            self._leave(row, "has handed in again; run `canvas pull` and `grade`")
            return False
        ours = [wanted.mark, *self._left_there(wanted.user)]
        # A mark with no grader was given by Canvas's policy for missing work.
        is_automatic = isinstance(mark, float) and getattr(submission, "grader_id", 0) is None
        if not (mark in ours or is_automatic) and row.student not in self._overwrite:
            self._leave(
                row,
                f"has {_shown(mark)} in Canvas, which someone else set, and {_shown(wanted.mark)} "
                f"here. To replace it: --overwrite {row.student}",
            )
            return False
        return True

    def _leave(self, row: Standing, why: str) -> None:
        self.left.append(f"Left as it is: {row.label} {why}.")


def _attempt_that_counts(row: Standing, submission: Any) -> int | None:
    """By Canvas's numbering. It shows a comment that names no attempt under the first."""
    assert row.card
    history, ours = getattr(submission, "submission_history", None) or [], row.card
    dated = [each for each in history if each.get("submitted_at")]
    same = [each for each in dated if datetime.fromisoformat(each["submitted_at"]) == ours.time]
    for each in dated:
        files = [file["id"] for file in each.get("attachments") or []]
        same += [each] if ours.attempt.serial in files else []
    return same[0].get("attempt") if same else getattr(submission, "attempt", None)


def _has_newer_attempt(row: Standing, submission: Any) -> bool:
    """Canvas numbers files in order, so this holds for work that came in its zip too."""
    cards = row.work.cards if row.work else []
    newest = max((file.id for file in submission.attachments), default=0)
    if (
        not newest
        or row.status == EXCUSED
        or newest <= max((card.attempt.serial for card in cards), default=0)
    ):
        return False
    times = [card.time for card in cards if card.time]
    return not times or datetime.fromisoformat(submission.submitted_at) > max(times)
