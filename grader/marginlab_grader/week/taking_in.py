"""Filing the downloads, each with its worksheet, and what the exchange and Canvas hold."""

from importlib.util import find_spec
from pathlib import Path
from shlex import quote

from marginlab_grader.exchange.inbound import collect_inbound, inbound_of, lessons_in
from marginlab_grader.intake.collect import collect
from marginlab_grader.intake.enrolment import take_roster
from marginlab_grader.lms.moodle.download import name_in
from marginlab_grader.lms.rosters import read_roster
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest
from marginlab_grader.steps.opening import OpenCourse
from marginlab_grader.week.journal import Journal
from marginlab_grader.week.memory import Memory
from marginlab_grader.week.telling_apart import Download, Given, read_download, share_of

# A worksheet's times are true only of the zip that was downloaded with it.
MOST_SECONDS_APART = 3600
NO_WORKSHEET = (
    "Moodle's zip has no times. For lateness, extensions and groups, download its grading "
    "worksheet too, and give both to `marginlab week`."
)


def saved_at(path: Path) -> float:
    return path.stat().st_mtime


def take_in(current: OpenCourse, given: Given, lesson: str | None, journal: Journal) -> set[str]:
    """Returns the lessons that the files were for."""
    course, memory = current.course, Memory(current.course)
    for path in given.class_lists:
        with journal.trying(path):
            kind, people = read_roster(path)
            journal.tell(take_roster(course, people, kind, is_whole=False))
    for path in given.gradebooks:
        memory.keep(path, "gradebook")
        if not current.record.roster.listed:
            journal.tell([f"To see who hands nothing in, run: marginlab roster {quote(str(path))}"])
    for path in given.worksheets:
        memory.keep(path, "unpaired", _name_of(path))

    lessons = {each.lesson for each in given.downloads}
    waiting = memory.recall_all("untimed") if given.worksheets else {}
    earlier = [read_download(course, p, name) for name, p in waiting.items() if name not in lessons]
    paired = set()
    for download in [*earlier, *given.downloads]:
        is_new = download not in earlier
        worksheet = _worksheet_for(download, given.worksheets if is_new else [], memory)
        if not (is_new or worksheet):
            continue
        with journal.trying(download.path.name):
            journal.tell([f"{download.path.name} is work for {download.lesson}."])
            journal.tell([collect(course, download.lesson, download.path, worksheet).summary()])
            if worksheet:
                memory.keep(worksheet, "worksheet", download.lesson)
                memory.forget("untimed", download.lesson)
                paired.add(_name_of(worksheet))
                lessons.add(download.lesson)
            elif download.participants:
                memory.keep(download.path, "untimed", download.lesson)
                journal.tell([NO_WORKSHEET])
    for path in (each for each in given.worksheets if _name_of(each) not in paired):
        if its_lesson := lesson or _lesson_of(current, path):
            memory.keep(path, "worksheet", its_lesson)
            lessons.add(its_lesson)
            journal.tell([f"{path.name} is {its_lesson}'s worksheet. Times come only with a zip."])
        else:
            journal.tell([f"{path.name} is a Moodle worksheet. It is kept until its zip comes."])
    for name in paired:
        memory.forget("unpaired", name)
    for path in memory.recall_all("unpaired").values():
        its_lesson = _lesson_of(current, path)
        if its_lesson and not memory.recall("worksheet", its_lesson):
            memory.keep(path, "worksheet", its_lesson)
    return lessons


def _name_of(worksheet: Path) -> str:
    return digest(worksheet.read_bytes())[:16]


def _worksheet_for(download: Download, given_with_it: list[Path], memory: Memory) -> Path | None:
    """One that came with it, or else an unused one that was saved at about the same time."""
    if not download.participants:
        return None

    def apart(path: Path) -> float:
        return abs(saved_at(path) - saved_at(download.path))

    unused = [p for p in memory.recall_all("unpaired").values() if apart(p) <= MOST_SECONDS_APART]
    for paths in (given_with_it, unused):
        shares = {path: share_of(path, download.participants) for path in paths}
        if any(shares.values()):
            return max(paths, key=lambda path: (shares[path], -apart(path)))
    return None


def _lesson_of(current: OpenCourse, worksheet: Path) -> str | None:
    shares = {}
    for lesson in current.course.lessons():
        receipts = current.record.roster.receipts.get(lesson, {}).values()
        folders = {each.lms_id: name_in(each.folder) for each in receipts if each.folder}
        shares[lesson] = share_of(worksheet, folders) if folders else 0
    best = max(reversed(shares), key=shares.__getitem__, default=None)
    return best if best and shares[best] else None


def fetch(current: OpenCourse, given: Given, lessons: list[str], journal: Journal) -> None:
    """Collect from the exchange and from Canvas. Nothing is ever sent to either."""
    course = current.course
    for inbound in given.exchanges or filter(None, [inbound_of(course)]):
        for lesson in lessons_in(inbound, lessons):
            with journal.trying(f"The exchange's {lesson}"):
                journal.tell([f"{lesson}:", collect_inbound(course, lesson, inbound).summary()])
    if course.canvas:
        with journal.trying("Canvas"):
            if find_spec("canvasapi") is None:
                raise UserError('It needs the extra canvas: run pip install ".[canvas]".')
            from marginlab_grader.canvas.pull import lessons_in_canvas, pull

            for lesson in lessons_in_canvas(current, lessons, journal.tell):
                with journal.trying(f"Canvas's {lesson}"):
                    journal.tell(pull(course, lesson))
