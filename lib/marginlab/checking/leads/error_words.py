"""Python's and NumPy's commonest errors in plain words."""

import re

from marginlab.checking.outcome import Outcome

SHAPE = r"(\([\d, ]*\))"
IN_PLAIN_WORDS = {
    r"truth value of an array": (
        "`if`, `and`, `or`, `min` and `max` need one value, and here they get a whole array. "
        "Should the choice be made once, or for each entry?"
    ),
    rf"could not be broadcast together with shapes {SHAPE} {SHAPE}": (
        "NumPy cannot pair the entries of arrays of shapes {0} and {1}: it lines shapes up from "
        "the right. Which axis of each runs over the same things?"
    ),
    rf"could not broadcast input array from shape {SHAPE} into shape {SHAPE}": (
        "An array of shape {0} is put in a place of shape {1}. Which of the two has the wrong size?"
    ),
    rf"non-broadcastable output operand with shape {SHAPE}.* shape {SHAPE}": (
        "An array of shape {0} is updated in place with a result of shape {1}. Which shape should "
        "it have?"
    ),
    r"matmul: .*mismatch.*\(size (\d+) is different from (\d+)\)": (
        "In this product the left side has rows of length {1}, and the right side has {0} rows or "
        "entries. What does each of those two numbers count?"
    ),
    rf"shapes {SHAPE} and {SHAPE} not aligned": (
        "Shapes {0} and {1} cannot be multiplied: the last number of the first must be the first "
        "of the second. What does each of those count?"
    ),
    r"must have same number of dimensions|dimensions except for the concatenation axis": (
        "The arrays that are joined do not fit together. What is the shape of each piece?"
    ),
    r"Cannot cast ufunc .* from dtype\('float\d+'\) to dtype\('int": (
        "An array of integers is updated in place with fractions. Where was it made, and from what?"
    ),
    r"index (-?\d+) is out of bounds for axis \d+ with size (\d+)": (
        "The index is {0}, but that axis has only {1} entries, counted from 0. What does the "
        "index count, and what does the axis count?"
    ),
    r"setting an array element with a sequence|only (?:length-1|size-1|0-dimensional) arrays": (
        "One number is needed here, but it gets a whole array. Which part has more than one entry?"
    ),
    r"cannot access local variable '(\w+)'": (
        "`{0}` has no value yet on this input. Does every path to that line set it?"
    ),
    r"name '(\w+)' is not defined": "`{0}` is not defined here. Is it misspelt, or set later?",
    r"Cannot interpret '.*' as a data type": (
        "NumPy read the second argument as a data type. How is a shape of two numbers written?"
    ),
    r"can't multiply sequence by non-int|operand type.*'list'|can only concatenate list": (
        "A Python list does not do arithmetic entry by entry, as an array does. Which of these is "
        "a list?"
    ),
    r"(?:too many|not enough) values to unpack": (
        "The number of names before `=` or `in` differs from the number of values. How many values "
        "does the right side give?"
    ),
}


def in_plain_words(outcome: Outcome) -> str:
    for pattern, words in IN_PLAIN_WORDS.items():
        if outcome.status == "raised" and (match := re.search(pattern, outcome.message)):
            return words.format(*match.groups())
    return ""
