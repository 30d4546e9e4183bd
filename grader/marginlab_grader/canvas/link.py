"""Which of Canvas's assignments a lesson is."""

from typing import Any

from marginlab_grader.lms.columns import named_for
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.record.facts import CanvasAssignment
from marginlab_grader.steps.opening import OpenCourse


def find_assignment(
    current: OpenCourse, remote: Any, lesson: str, asked: str | None
) -> tuple[Any, CanvasAssignment]:
    """The one asked for, or used before, or whose title is the lesson's name. Never a guess."""
    canvas, link = current.course.canvas, current.record.canvas.get(lesson)
    assert canvas
    # Otherwise an assignment's due_at may be that of one section.
    assignments = {a.id: a for a in remote.get_assignments(override_assignment_dates=False)}
    titles = {number: str(each.name) for number, each in assignments.items()}
    here = f"{canvas.site}/courses/{canvas.number}"
    if asked:
        wanted = asked.strip().casefold()
        found = [n for n, title in titles.items() if wanted in (str(n), title.strip().casefold())]
    elif link and link.course == here and link.assignment in assignments:
        found = [link.assignment]
    else:
        found = named_for(lesson, titles)
    if len(found) != 1:
        listed = "; ".join(f"{title} ({number})" for number, title in titles.items())
        raise UserError(
            f"Cannot tell which assignment is {asked or lesson}. Give --assignment with its title "
            f"or number; it is remembered. Canvas has: {listed or 'none'}"
        )
    return assignments[found[0]], CanvasAssignment(lesson, here, found[0])


def remember(current: OpenCourse, link: CanvasAssignment) -> None:
    if link != current.record.canvas.get(link.lesson):
        current.record.add([link])
