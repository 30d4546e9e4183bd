"""From verdicts to the points of each marked cell."""

from marginlab_grader.autograding.rebuilding.rebuilt import Rebuilt
from marginlab_grader.autograding.replies import CellRun
from marginlab_grader.autograding.verdicts import Verdicts
from marginlab_grader.course.result import Result


def score_cells(result: Result, rebuilt: Rebuilt, verdicts: Verdicts) -> None:
    answer_given = True
    for cell in rebuilt.cells:
        if cell.original and cell.role == "answer":
            answer_given = cell.original.given
        if cell.original is None or not cell.original.is_marked:
            continue
        name, points = cell.original.name, cell.original.points
        ran = verdicts.run.cells.get(cell, CellRun())
        score: float | None = 0.0 if name in rebuilt.blank else None
        if name in result.held:
            score = None
        elif cell.role == "test":
            exercise = verdicts.results[cell.original.exercise]
            score = points * exercise.credit
            if score and ran.failed:
                score, exercise.explanation = 0.0, "It fails a test that your instructor added."
        elif cell.role == "plain test":
            score = _plain_test_score(ran, points)
            if score is None:
                result.flags.append(f"{name} gave more than its {points:g} points")
        never_had = not cell.original.given and (cell.role == "task" or not answer_given)
        if cell.role == "written":
            never_had = name in rebuilt.not_given
        if not points:
            score = 0.0
        elif never_had and not score:
            score = None
            result.not_given.append(name)
        result.scores[name] = score


def _plain_test_score(ran: CellRun, points: float) -> float | None:
    """nbgrader's rule: an error earns nothing, a number that much, and anything else all."""
    if ran.failed:
        return 0.0
    try:
        # nbgrader cannot read np.float64(0.5), and gives it every point.
        given = float(ran.result.removeprefix("np.float64(").removesuffix(")"))
    except ValueError:
        return points
    return None if given > points else given if given >= 0 else points
