"""The course's lessons, and where the files that it ships with are."""

from pathlib import Path

LESSONS = (
    "01_perceptron",
    "02_margins",
    "03_hard_svm",
    "04_soft_svm",
    "05_sgd",
    "06_logistic_regression",
)
PACKAGE = Path(__file__).resolve().parent.parent


def module_name(lesson: str) -> str:
    """The lesson's module in the reference, in the exercises and in the plots."""
    return lesson.partition("_")[2]


def shipped_files() -> Path:
    """The folder that holds solutions/, notebooks/ and the settings: a wheel's, or the checkout."""
    in_wheel = PACKAGE / "course_files"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent.parent


def notebook_in(folder: Path, lesson: str) -> Path:
    return folder / lesson / f"{lesson}.ipynb"
