"""Adding students to the gradebook."""

from nbgrader import api
from sqlalchemy import text

from marginlab_grader.course.folder import Course
from marginlab_grader.course.roster import Person
from marginlab_grader.views.connect import open_gradebook
from marginlab_grader.views.write import NAME_EVERYONE

# Formgrader puts a name into its page unescaped. roster.json keeps the exact one.
INERT = str.maketrans("<>", "‹›")


def enrol(course: Course, people: dict[str, Person]) -> None:
    """Add those who are new. A name or an email that is there already stays."""
    with open_gradebook(course) as book:
        known = {student.id: student for student in book.db.query(api.Student)}
        for student_id, person in people.items():
            student = known.get(student_id) or api.Student(id=student_id)
            book.db.add(student)
            if not student.first_name and student.last_name in (None, "", student_id):
                first, _, last = person.name.translate(INERT).rpartition(" ")
                if person.name.count(", ") == 1:
                    last, first = person.name.translate(INERT).split(", ")
                student.first_name, student.last_name = first, last
            student.email = student.email or person.email or None
        book.db.flush()
        book.db.execute(text(NAME_EVERYONE))
        book.db.commit()
