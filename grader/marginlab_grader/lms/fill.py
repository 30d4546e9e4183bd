"""Filling one column of an LMS's sheet, once each student's rows are known."""

from collections import Counter

from marginlab_grader.plumbing.sheets import Row, Sheet
from marginlab_grader.standings.rows import LessonStandings, flagged_rows

EXCUSED = "EX"


def fill_column(
    sheet: Sheet,
    column: int,
    maximum: float,
    standings: LessonStandings,
    rows_of: dict[str, list[Row]],
    capped: bool = False,
    excusal: str = "",
) -> list[str]:
    """Write each finished total, scaled to `maximum`. Returns who was left out, and why.

    `excusal` is what the system takes for an excused student, if it takes anything.
    """
    handed_in = [row for row in standings.students if row.status != "missing"]
    claims = Counter(id(line) for row in handed_in for line in rows_of[row.student])
    notes, written = [], []
    for row in handed_in:
        lines = rows_of[row.student]
        if not lines:
            notes.append(f"{row.label} matches no row of the sheet")
        elif any(claims[id(line)] > 1 for line in lines):
            notes.append(f"{row.label} matches the same row as another student; left as it was")
        elif row.status == "excused" and excusal:
            for line in lines:
                line[column] = excusal
            written.append(row)
        elif row.total is None:
            notes.append(f"{row.label} is {row.status}; left as it was")
        elif any(line[column].strip().upper() == EXCUSED for line in lines):
            notes.append(f"{row.label} is excused; left as it was")
        else:
            mark = row.total * maximum / row.maximum if row.maximum else 0.0
            if capped and mark > maximum:
                notes.append(f"{row.label} has extra credit; cut to the maximum, as Moodle needs")
            for line in lines:
                line[column] = sheet.number(min(mark, maximum) if capped else mark)
            written.append(row)
    title, count = sheet.header[column], len(written)
    scaled = f", scaled from {standings.maximum:g}" if maximum != standings.maximum else ""
    sheet.other_marks.discard(column)
    sheet.written[standings.lesson] = {row.student for row in written}
    return [
        f"{standings.lesson}: {count} marks out of {maximum:g} in the column {title!r}{scaled}",
        *notes,
        *standings.describe_missing(),
        *flagged_rows(written),
    ]
