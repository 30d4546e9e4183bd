"""Adding students to the gradebook."""

from nbgrader import api

from marginlab_grader.course.folder import Course
from marginlab_grader.course.roster import Person
from marginlab_grader.gradebook.connect import open_gradebook

# Formgrader puts a name into its page unescaped. roster.json keeps the exact one.
INERT = str.maketrans("<>", "‹›")


def enrol(course: Course, people: dict[str, Person]) -> None:
    """Add those who are new. A name or an email that is there already stays."""
    with open_gradebook(course) as book:
        known = {student.id: student for student in book.db.query(api.Student)}
        for student_id, person in people.items():
            student = known.get(student_id) or api.Student(id=student_id)
            book.db.add(student)
            if not (student.first_name or student.last_name):
                first, _, last = person.name.translate(INERT).rpartition(" ")
                student.first_name, student.last_name = first or None, last or None
            student.email = student.email or person.email or None
        book.db.commit()
