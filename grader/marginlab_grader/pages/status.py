"""`marginlab status`: where each lesson stands, and what needs a person."""

from collections import Counter
from dataclasses import dataclass

from marginlab_grader.course.folder import Course
from marginlab_grader.pages.needs import Need, needs_of
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.steps.opening import opened


@dataclass(frozen=True)
class LessonStatus:
    lesson: str
    students: dict[str, int]  # how many have each status
    sent: int  # how many marks were written for the LMS

    def describe(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.students.items())
        sent = f"; {self.sent} written for the LMS" if self.sent else ""
        return f"{self.lesson}: {counts or 'nothing is handed in'}{sent}"


@dataclass(frozen=True)
class Status:
    """`--json` prints this, so the names of its fields are a format."""

    lessons: list[LessonStatus]
    needs: list[Need]

    def describe(self) -> list[str]:
        lines = [each.describe() for each in self.lessons]
        lines += ["", "Needs a person:" if self.needs else "Nothing needs a person."]
        for need in self.needs:
            lines.append(f"- {need.lesson}, {some_of(need.students)}: {need.what}")
            lines.append(f"      {need.command}")
        return lines


def status_of(course: Course, asked: list[str] | None = None) -> Status:
    with opened(course) as current:
        names = course.lessons(asked)
        with_work = {n: current.standings(n) for n in names if current.record.attempts[n]}
        needs = needs_of(current, list(with_work.values()))
    lessons = []
    for name in names:
        rows = with_work[name].students if name in with_work else []
        counts = Counter(str(row.status) for row in rows)
        sent = sum(row.sent is not None for row in rows)
        lessons.append(LessonStatus(name, dict(counts.most_common()), sent))
    return Status(lessons, needs)
