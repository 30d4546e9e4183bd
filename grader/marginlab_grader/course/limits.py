"""What one submission may use. marginlab.toml says what each limit covers."""

from dataclasses import dataclass

MEGABYTE = 2**20
SMALLEST_FILE_BYTES = 4096  # so that a million empty files count too


@dataclass(frozen=True)
class Limits:
    exercise_seconds: float = 10
    cell_seconds: float = 30
    notebook_seconds: float = 180
    memory_mb: float = 2048
    processes: float = 64
    output_kb: float = 64
    file_mb: float = 64
    notebook_mb: float = 50
    unconfined: bool = False  # students' code may run where the sandbox does not hold
