"""Whatever is done in whatever order, no manual mark is lost and no total moves unrecorded."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from marginlab_grader.course.folder import Course
from marginlab_grader.course.history import read_history
from marginlab_grader.demo.students import filled_in
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.publish.bundle import release
from marginlab_grader.views import read
from tests.support.courses import collect_zip, editing, exported, mark_by_hand
from tests.support.notebooks import (
    LESSON,
    RIGHT,
    WRITTEN,
    add,
    mistake,
    position,
    set_points,
    solved,
    written_question,
)

STUDENTS, QUESTIONS = st.sampled_from("ab"), st.sampled_from(list(WRITTEN))
ANSWERS = [RIGHT["predict"], mistake("predict", "bias_forgotten"), "from helper import predict"]


class Killed(BaseException):
    pass


class Term(RuleBasedStateMachine):
    def __init__(self, new_course, grade):
        super().__init__()
        self.folder, self.grade = Path(tempfile.mkdtemp()), grade
        self.course = Course.open(shutil.copytree(new_course.root, self.folder / "course"))
        self.shares, self.totals, self.lines, self.changes = {}, {}, {}, 0

    def teardown(self):
        shutil.rmtree(self.folder)

    def unless_killed(self, after, command):
        """Kill it as it is about to put its nth file in place, before or after a commit."""
        real, done = Path.replace, []

        def replace(path, target):
            done.append(target)
            if len(done) == after:
                raise Killed
            return real(path, target)

        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            patch.setattr(Path, "replace", replace)
            command()

    @initialize()
    def first_week(self):
        collect_zip(self.course, {"a.ipynb": solved(), "b.ipynb": solved()})
        self.grade(self.course)
        for student in "ab":
            for question in WRITTEN:
                self.mark(student, question, 0.75)

    @rule(student=STUDENTS, answer=st.sampled_from(ANSWERS), kill=st.integers(0, 8))
    def collect(self, student, answer, kill):
        self.changes += 1
        given = read_source(self.course.released(LESSON))
        work = filled_in(given, RIGHT | WRITTEN | {"predict": f"{answer}\n# {self.changes}"})
        self.unless_killed(kill, lambda: collect_zip(self.course, {f"{student}.ipynb": work}))

    @rule(force=st.booleans(), kill=st.integers(0, 6))
    def run_grade(self, force, kill):
        self.unless_killed(kill, lambda: self.grade(self.course, force=force))

    @rule(student=STUDENTS, question=QUESTIONS, share=st.sampled_from([0, 0.25, 1]))
    def mark(self, student, question, share):
        if worth := read.cell_points(self.course, LESSON)[question]:
            mark_by_hand(self.course, student, question, share * worth)
            self.shares[student, question] = share

    @rule(name=st.sampled_from([*WRITTEN, "test_predict"]), points=st.sampled_from([0, 1, 3]))
    def change_points(self, name, points):
        with editing(self.course) as source:
            set_points(source, name, points)

    @rule(question=QUESTIONS, adding=st.booleans())
    def edit(self, question, adding):
        self.changes += 1
        with editing(self.course) as source:
            source["cells"][position(source, question) - 1]["source"] += f" Again, {self.changes}."
            if adding:
                add(source, question, *written_question(f"written_{self.changes}"))

    @rule(kill=st.integers(0, 4))
    def release(self, kill):
        out = self.folder / "students.zip"
        self.unless_killed(kill, lambda: release(self.course, [LESSON], out))

    @invariant()
    def no_manual_mark_is_lost(self):
        grades, worth = read.grades(self.course, LESSON), read.cell_points(self.course, LESSON)
        for (student, question), share in self.shares.items():
            assert grades[student][question].manual == pytest.approx(share * worth[question])

    @invariant()
    def no_total_moves_without_a_line_in_the_history(self):
        for student, row in exported(self.course).items():
            lines = [each for each in read_history(self.course, LESSON) if each.student == student]
            if row["total"] != self.totals.get(student):
                assert len(lines) > self.lines.get(student, 0)
            if row["total"]:
                assert lines[-1].now == f"{row['total']} of {row['max']}"
                assert float(row["total"]) <= float(row["max"])
            self.totals[student], self.lines[student] = row["total"], len(lines)


@pytest.mark.slow
def test_a_term(new_course, grade):
    terms = int(os.environ.get("TERMS", 4))
    how = settings(
        max_examples=terms,
        stateful_step_count=20,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Term(new_course, grade), settings=how)
