"""The manual marks and the history of releases 1.0 and 1.1, as facts."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from marginlab_grader.course.folder import Course
from marginlab_grader.course.questions import Question, questions_of
from marginlab_grader.course.rubrics import most_of, same_ticks, score_of
from marginlab_grader.course.submission import TIMESTAMP_FILE
from marginlab_grader.notebook.cells import TEST_PREFIX, Unreadable, grade_id, parse_notebook
from marginlab_grader.notebook.joined import joined
from marginlab_grader.plumbing.files import digest
from marginlab_grader.record import facts
from marginlab_grader.record.facts import IN_FORMGRADER, Move, Snapshot
from marginlab_grader.record.kept_files import read_file
from marginlab_grader.record.store import StoredRecord
from marginlab_grader.standings.moves import summary
from marginlab_grader.upgrade.earlier_results import (
    NO_ATTEMPT,
    EarlierResult,
    EarlierResults,
    attempts_with,
)
from marginlab_grader.upgrade.earlier_tables import EarlierTables, FromPage, Value
from marginlab_grader.views.folders import Folders, Left
from marginlab_grader.views.gradebook import Gradebook, LastWritten, Shown, Submission


def take_in_marks(course: Course, record: StoredRecord, folders: Folders) -> None:
    if not (course.gradebook_file.is_file() and course.gradebook_file.stat().st_size):
        return
    book, written = Gradebook(course.gradebook_file), LastWritten(record.course)
    with closing(book.database), book.transaction():
        tables, submissions = EarlierTables(book), book.submissions()
        for lesson in course.lessons():
            theirs = {student: each for (of, student), each in submissions.items() if of == lesson}
            if theirs or record.attempts[lesson]:
                marks = _LessonsMarks(course, record, folders, tables, lesson)
                written.shown[lesson] = marks.take_in(theirs)
        book.note_written(written)


class _LessonsMarks:
    def __init__(
        self,
        course: Course,
        record: StoredRecord,
        folders: Folders,
        tables: EarlierTables,
        lesson: str,
    ) -> None:
        self._course, self._record, self._folders = course, record, folders
        self._tables, self._lesson = tables, lesson
        self._results = EarlierResults(course, record, folders, lesson)
        self._history: dict[str, list[Move]] = defaultdict(list)
        self._ticked: dict[str, list[facts.ManualMark]] = defaultdict(list)

    def take_in(self, submissions: dict[str, Submission]) -> dict[str, Shown]:
        course, lesson = self._course, self._lesson
        path = course.root / "history" / f"{lesson}.jsonl"
        for line in path.read_bytes().splitlines() if path.is_file() else []:
            with suppress(msgspec.MsgspecError, ValueError, TypeError):  # a kill cut it short
                move = msgspec.convert(json.loads(line) | {"lesson": lesson}, Move)
                self._history[move.student].append(move)
        self._record.add(move for moves in self._history.values() for move in moves)
        for folder in sorted((course.private / "marked" / lesson).glob("*/[0-9]*/")):
            number = int(folder.name) if folder.name.isdigit() else 0
            self._results.take_in(
                folder.parent.name, folder.relative_to(course.root).as_posix(), number
            )
        shown = {student: self._take_in(student, each) for student, each in submissions.items()}
        slots = {
            row: (student, cell)
            for student, submission in submissions.items()
            for cell, (row, _, _) in self._tables.automatic[submission.id].items()
        }
        questions = questions_of(joined(course.read_sources(lesson)))
        rubrics = [self._rubric(each) for each in questions.values() if each.items]
        slots = {row: place for row, place in slots.items() if place[1] in questions}
        self._record.add([facts.EarlierSlots(lesson, slots), *rubrics])
        return shown

    def _take_in(self, student: str, submission: Submission) -> Shown:
        lesson, typed = self._lesson, submission.typed
        folder, submitted = f"autograded/{student}/{lesson}", f"submitted/{student}/{lesson}"
        in_place = self._folders.left.get(submitted, Left({})).attempt
        found = self._results.take_in(student, folder, in_place)
        number = found.grading.attempt if found else in_place
        files = self._folders.read(folder)
        known_files = {name: {digest(content): number} for name, content in files.items()}
        self._folders.set(folder, Left(known_files, number))
        marks = list(self._marks(student, submission, number, found))
        self._record.add([*marks, *self._last_total(student, submission, found)])

        # What is left out here is absorbed as anything is that a person sets through nbgrader.
        known = replace(typed, extension=0.0, is_flagged=False)
        if not (
            TIMESTAMP_FILE in files or (self._course.root / submitted / TIMESTAMP_FILE).exists()
        ):
            known = replace(known, time="")
        return Shown(submission.id, number, known, found.grading.id if found else "")

    def _marks(
        self, student: str, submission: Submission, shown: int, found: EarlierResult | None
    ) -> Iterator[facts.Fact]:
        """Each goes to the attempt that its marker saw. `shown` is the one in autograded/."""
        tables = self._tables

        def attempt_with(notebook: str) -> int:
            same = attempts_with(self._record, self._lesson, student, notebook, shown)
            return same[0].number if same else NO_ATTEMPT

        from_pages = defaultdict(list)
        for cell, page in tables.from_pages[submission.id]:
            from_pages[cell].append((attempt_with(page.work), page))
            # So that importing that file again changes nothing. The columns have today's comment.
            place = self._place(student, attempt_with(page.work), cell)
            yield facts.Comment(*place, page.marker, page.time, [], page.comment)
            yield facts.Comment(*place, IN_FORMGRADER, "", [], "")
        values = [(attempt_with(work), value) for work, value in tables.kept[submission.id]]
        work = tables.marked_work.get(submission.id)
        of_columns = (
            attempt_with(work) if work and not (found and work == found.notebook) else shown
        )
        for value in tables.in_columns(submission):
            attempt = of_columns
            if found and found.marked_on != found.notebook:
                given_on = attempt_with(self._given_on(student, value.cell, found))
                if not self._has_same_answer(student, given_on, shown, value.cell):
                    attempt = given_on
            values.append((attempt, value))
        for attempt, value in values:
            pages = [(number == attempt, page) for number, page in from_pages[value.cell]]
            yield from self._facts_of(self._place(student, attempt, value.cell), value, pages)

    def _place(self, student: str, attempt: int, cell: str) -> tuple[str, str, int, str, str]:
        gradings = self._record.gradings.get((self._lesson, student, attempt))
        answer = gradings[-1].answers.get(cell, "") if gradings else ""
        return self._lesson, student, attempt, cell, answer

    def _given_on(self, student: str, cell: str, found: EarlierResult) -> str:
        """Without [late], a mark stayed when its notebook was replaced. The history names it."""
        notebook, before = found.marked_on, None
        for state in (move.state for move in self._history[student] if cell in move.state.cells):
            worth, _, manual, _ = state.cells[cell]
            share = round(manual / worth, 6) if manual and worth else manual
            if worth and share != before and state.attempt:
                notebook, before = state.attempt, share
        return notebook

    def _has_same_answer(self, student: str, one: int, other: int, cell: str) -> bool:
        theirs, answers = self._record.attempts[self._lesson].get(student, {}), []
        for attempt in (theirs[number] for number in (one, other) if number in theirs):
            with suppress(KeyError, Unreadable):
                cells = parse_notebook(read_file(self._course, attempt, attempt.notebook))["cells"]
                names = (cell, cell.removeprefix(TEST_PREFIX))
                answers.append([c["source"].split() for c in cells if grade_id(c) in names])
        return len(answers) == 2 and answers[0] == answers[1] != []

    def _facts_of(
        self,
        place: tuple[str, str, int, str, str],
        value: Value,
        pages: list[tuple[bool, FromPage]],
    ) -> Iterator[facts.Fact]:
        if value.score is not None:
            mark = facts.ManualMark(*place, IN_FORMGRADER, "", [], value.score, value.out_of)
            behind = [
                (is_of_it, each.time, each)
                for is_of_it, each in pages
                if abs(value.score * each.worth - each.score * value.out_of) < 1e-6
            ]
            if behind:
                page = max(behind, key=lambda each: each[:2])[2]
                mark = replace(
                    mark, marker=page.marker, time=page.time, items=page.items, got=page.got
                )
                mark = replace(mark, score=page.score, out_of=page.worth)
                self._ticked[value.cell] += [mark] if page.items else []
            yield mark
        if value.extra is not None:
            yield facts.ExtraCredit(*place, IN_FORMGRADER, "", [], value.extra)
        if value.comment:
            yield facts.Comment(*place, IN_FORMGRADER, "", [], value.comment)

    def _rubric(self, question: Question) -> facts.Rubric:
        """What its items were out of was not stored. It is whatever leaves most marks alone."""
        ticked, items = self._ticked[question.name], question.items

        def kept(out_of: float) -> int:
            count = 0
            for mark in ticked:
                if got := same_ticks(mark.items, mark.got, items):
                    gap = score_of(items, got, out_of) * mark.out_of - (mark.score or 0) * out_of
                    count += abs(gap) < 1e-6
            return count

        likely = [question.points, most_of(items), *sorted({mark.out_of for mark in ticked})]
        out_of = max((each for each in likely if each), key=kept, default=0.0)
        return facts.Rubric(self._lesson, question.name, items, out_of)

    def _last_total(
        self, student: str, submission: Submission, found: EarlierResult | None
    ) -> Iterator[Move]:
        """What the earlier release would say now, so that whatever differs is told as a move."""
        typed, cells = submission.typed, {}
        last = self._history[student][-1].state if self._history[student] else None
        if not found or last and (last.attempt != found.notebook[:12] or last.status == "excused"):
            return  # their total is a partner's, and the history has it
        for cell, (_, worth, auto) in self._tables.automatic[submission.id].items():
            if last and cell in found.grading.result.not_given and cell in last.cells:
                auto = last.cells[cell][1]
            cells[cell] = [worth, auto, typed.scores.get(cell), typed.extra.get(cell)]
        typed_since = [
            cell
            for cell, each in cells.items()
            if last and each[2] is not None and each != last.cells.get(cell)
        ]
        if last and (last.penalty or not typed_since):
            return  # a penalty depends on the marks, so the last total that is known stands in
        scores = [auto if manual is None else manual for _, auto, manual, _ in cells.values()]
        status: str = "graded" if None not in scores else found.grading.result.status
        if None in scores and status == "graded":
            status = "not yet marked"
        penalty = 0.0 if last else self._tables.penalties.get(submission.id, 0.0)
        points = sum(filter(None, [*scores, *typed.extra.values()])) - penalty
        maximum = last.maximum if last else sum(worth or 0 for worth, *_ in cells.values())
        state = Snapshot(
            status if found.is_current else "stale",
            points,
            maximum,
            penalty,
            cells,
            found.notebook[:12],
        )
        time, was = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC", summary(last) if last else ""
        yield Move(
            time, self._lesson, student, was, summary(state), "as it was before the upgrade", state
        )
