"""Names for the arrays of the course. All are NumPy arrays; the name tells the shape."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]  # any shape
Vector: TypeAlias = NDArray[Any]  # one dimension
Matrix: TypeAlias = NDArray[Any]  # two dimensions; in X, a row is an example
Labels: TypeAlias = NDArray[Any]  # (n,) of -1 and +1
Indices: TypeAlias = NDArray[Any]  # row numbers
Orders: TypeAlias = NDArray[Any]  # (epochs, n); each row is a permutation of the row numbers
