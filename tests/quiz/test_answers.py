"""From the filled answers.csv to the marks, the LMS and the pages."""

import pytest

from tests.support.courses import read_csv
from tests.support.notebooks import LESSON
from tests.support.pages import Page, page_of, words_of
from tests.support.quizzes import earning, filled, keys_in, printed_sheets

pytestmark = pytest.mark.slow

BLACKBOARD = (
    "Username,HW 1 [Total Pts: 15 Score] |1,Perceptron quiz [Total Pts: 12 Score] |2\n"
    "007,9,\ns2,,\ns3,,\ns4,,\n"
)


def sit(course, **points):
    keys = keys_in(course.root / "quiz")
    answers = {s: earning(keys[s], points[f"_{s}"]) for s in keys if f"_{s}" in points}
    return filled(course.root / "quiz", answers)


def marks(course):
    return {row["student"]: (row["status"], row["total"]) for row in course.export("--quiz")[0]}


def test_answers_are_read_as_people_type_them_and_change_no_homework_mark(quizzed):
    keys, homework = keys_in(quizzed.root / "quiz"), quizzed.rows(LESSON)
    assert "has answers yet" in quizzed.refusal("export", 1, "--quiz", "--out", "out.csv")
    typed = f"Student;Answers\n7;{' '.join(keys['007'].lower())}\nS2;'–{keys['s2'][1:]}\n"
    typed += f"s3;{earning(keys['s3'], 0)}\ns4;------\n"
    said = quizzed.run("quiz", 1, "--import", quizzed.write("typed.csv", typed))
    assert "Absent, with no mark: s4" in said
    graded = {"007": ("graded", "6"), "s2": ("graded", "5"), "s3": ("graded", "0")}
    assert marks(quizzed) == graded | {"s4": ("absent", "")}
    assert quizzed.rows(LESSON) == homework
    term = quizzed.export("--quiz", "--format", "term")[0]
    assert [row["total"] for row in term] == ["6", "5", "0", ""]


def test_every_faulty_row_is_named_and_nothing_is_imported(quizzed):
    rows = ["007,ABCDA", "s2,ABCDAE", "s3,ABCDAB", "s3,ABCDAC", "s9,ABCDAB", "s4,#NAME?"]
    path = quizzed.write("typed.csv", "\n".join(["student,answers", *rows]))
    said = quizzed.refusal("quiz", 1, "--import", path)
    for problem in [
        "row 2: 'ABCDA' needs 6 letters, not 5",
        "row 3: 'ABCDAE' has 'E'",
        "row 5: an earlier row gives s3 other answers",
        "row 6: no student 's9'",
        "row 7: a spreadsheet made #NAME?",
    ]:
        assert problem in said
    assert "has answers yet" in quizzed.refusal("export", 1, "--quiz", "--out", "out.csv")


def test_the_key_a_blank_table_and_another_quizs_table_are_refused(quizzed):
    assert "is the quiz's key" in quizzed.refusal("quiz", 1, "--import", "quiz/key.csv")
    assert "is the quiz's key" in quizzed.run("week", "quiz/key.csv", exits=1)
    assert "has no answers" in quizzed.refusal("quiz", 1, "--import", "quiz/answers.csv")
    path = sit(quizzed, _s2=3)
    assert "02_margins has no quiz" in quizzed.refusal("quiz", 2, "--import", path)
    path.write_bytes(path.read_bytes().replace(b"01_perceptron-", b"02_margins-"))
    assert "row 3: it is for the sheet 02_margins-" in quizzed.refusal("quiz", 1, "--import", path)
    bare = "".join(f"{s},{key}\n" for s, key in keys_in(quizzed.root / "quiz").items())
    path = quizzed.write("bare.csv", f"student,answers\n{bare}")
    assert "Every answer is right" in quizzed.run("quiz", 1, "--import", path)
    path = sit(quizzed, _007=2, _s2=1, _s3=2, _s4=1)
    assert "near what guessing earns" in quizzed.run("quiz", 1, "--import", path)
    assert "reach students" in quizzed.refusal("quiz", 1, "--out", f"solutions/{LESSON}")


def test_a_second_import_adds_and_corrects_and_writing_again_keeps_what_was_typed(quizzed):
    quizzed.run("quiz", 1, "--import", sit(quizzed, _007=2, _s2=3))
    said = quizzed.run("quiz", 1, "--import", path := sit(quizzed, _s2=4, _s4=1))
    assert "replace earlier answers: s2" in said and "still count for: 007" in said
    assert [total for _, total in marks(quizzed).values()] == ["2", "4", "", "1"]
    typed = quizzed.write("quiz/answers.csv", content := path.read_bytes())
    assert "is left as it is" in quizzed.run("quiz", 1, "--out", "quiz")
    assert typed.read_bytes() == content


def test_two_ids_of_one_student_have_one_mark_or_are_held(quizzed):
    quizzed.run("quiz", 1, "--import", sit(quizzed, _s4=4))
    quizzed.run("roster", "--same", "007", "s4")
    assert marks(quizzed)["007"] == ("graded", "4") and "s4" not in marks(quizzed)
    assert "mark is held" in quizzed.run("quiz", 1, "--import", sit(quizzed, _007=2))
    assert marks(quizzed)["007"] == ("held", "")
    quizzed.run("quiz", 1, "--import", filled(quizzed.root / "quiz", {"s4": "-"}))
    assert marks(quizzed)["007"] == ("graded", "2")


def test_the_quiz_and_the_homework_never_take_each_others_column(quizzed):
    quizzed.run("quiz", 1, "--import", sit(quizzed, _007=5, _s4=0))
    options = ["--format", "blackboard", "--sheet", quizzed.write("sheet.csv", BLACKBOARD)]
    rows = quizzed.export(1, "--quiz", *options)[0]
    assert [[*row.values()][1:] for row in rows] == [["9", "10"], ["", ""], ["", ""], ["", "0"]]
    assert '"sent": 0' in quizzed.printed("status", 1, "--json")
    assert "Cannot tell which column" in quizzed.refusal("export", 1, *options, "--out", "o.csv")
    quizzed.export(1, *options, "--column", "HW 1")
    said = quizzed.refusal("export", 1, "--quiz", *options, "--column", "hw 1", "--out", "o.csv")
    assert "is the column of the homework" in said
    canvas = quizzed.export(1, "--quiz", "--format", "canvas")[0]
    assert [row[f"{LESSON} quiz"] for row in canvas] == ["6", "5", "", "", "0"]


def test_moodle_takes_the_quiz_in_a_worksheet_of_its_own(quizzed):
    def worksheet(number):
        header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
        row = f"Participant {number},=Simulated Four,four@example.org,No submission,,60\n"
        return quizzed.write(f"{number}.csv", header + row)

    quizzed.run("quiz", 1, "--import", sit(quizzed, _s4=2))
    notebook = quizzed.course.released(LESSON).read_bytes()
    files = {"=Simulated Four_11_assignsubmission_file/work.ipynb": notebook}
    quizzed.collect(files, "--sheet", worksheet(11), lesson=LESSON)
    command = ["export", 1, "--quiz", "--format", "moodle", "--out", "out.csv", "--sheet"]
    assert "is the worksheet of the homework" in quizzed.refusal(*command, worksheet(11))
    quizzed.run(*command, worksheet(52))
    assert read_csv(quizzed.root / "out.csv")[0]["Grade"] == "20"


def test_week_imports_the_answers_and_the_pages_explain_them(quizzed):
    assert "Your quiz" not in quizzed.page("007", LESSON)
    path = sit(quizzed, _007=3, _s2=6, _s4=0).rename(quizzed.root / "Book1.csv")
    assert "3 graded, 1 absent" in quizzed.run("week", path)
    page = page_of(quizzed.course, "007")
    questions, key = printed_sheets(quizzed.root / "quiz")["007"]
    assert "Your quiz: 3 of 6" in words_of(page) and Page(page).active == []
    assert f"You chose {earning(key, 3)[5]}. The right answer is {key[5]}." in words_of(page)
    assert words_of(page).count("but the changed one returns") == 2
    assert all(each.given in words_of(page) for each in questions)
    assert "Your quiz" not in page_of(quizzed.course, "s3")  # who may yet sit it
    assert "Your quiz: 0 of 6" in words_of(page_of(quizzed.course, "s4"))
    report = words_of((quizzed.root / "reports" / f"{LESSON}.html").read_text("utf-8"))
    assert "The mean is 3 of 6" in report and "weak evidence about one person" in report
    assert "leaves out 1 with a quiz and no homework mark" in report
    table = report.partition("chosen offered mistake")[2].partition("These are")[0].split()
    counts = [int(word) for word in table if word.isdigit()]
    assert sum(counts[::2]) == 9
