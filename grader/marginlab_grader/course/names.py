"""Comparing the names of people and groups, and ids, which each system spells in its own way."""

import re
import unicodedata
from functools import lru_cache

# Only these marks are accents. In Hindi, Thai or Japanese a mark makes another letter.
ACCENTS = re.compile("[\u0300-\u036f]")
PLAIN_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
)
BETWEEN_WORDS = re.compile(r"[\s_,.\u2010-\u2015-]+")
# Moodle keeps curly quotes, but a spreadsheet may have made them of straight ones.
NOT_IN_MOODLES_FOLDERS = re.compile(r"""[&<>"`|':\\/‘’“”]""")
ANONYMOUS = re.compile(r"(Part[ie]cipante?|Teilnehmer(\W?_?in)?|Deelnemer|Delta[gk][ae]re?)\W*\d*")


def loose(identifier: str) -> str:
    """An id without its case, its width, or the leading zeros that a spreadsheet drops."""
    return re.sub(r"^0+(?=\d+$)", "", unicodedata.normalize("NFKC", identifier).casefold())


def without_accents(name: str) -> str:
    letters = ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    return letters.translate(PLAIN_LETTERS)


def words_of(name: str) -> tuple[str, ...]:
    """A name's words in their order, without case or punctuation."""
    words = BETWEEN_WORDS.split(unicodedata.normalize("NFKC", name).casefold())
    letters = ("".join(c for c in word if unicodedata.category(c)[0] in "LMN") for word in words)
    return tuple(filter(None, letters))


def in_any_order(name: str) -> tuple[str, ...]:
    words = words_of(name)
    return words if _order_matters(words) else tuple(sorted(words))


@lru_cache(maxsize=2**16)
def forms_of(name: str) -> frozenset[str]:
    """With any word first and no spaces, since Canvas runs the last name and the first together."""
    words = words_of(name)
    if _order_matters(words):
        return frozenset([" ".join(words)])
    turned = ("".join(words[first:] + words[:first]) for first in range(len(words)))
    return frozenset(filter(None, [*turned, "".join(sorted(words))]))


def _order_matters(words: tuple[str, ...]) -> bool:
    """It does where there are several numbers: Lab 1 Group 2 is not Lab 2 Group 1."""
    return sum(any(map(str.isdigit, word)) for word in words) > 1


def same_name(one: str, other: str) -> bool:
    """Whether they agree apart from case, accents, punctuation and the order of the words."""
    ones, others = forms_of(without_accents(one)), forms_of(without_accents(other))
    return ones == others or bool(ones & others)


def moodles_folder_names(group: str) -> set[str]:
    """What Moodle makes of a group's name. Some versions first escape the name as HTML."""
    text = re.sub(r"<[^\s<>][^<>]*>", "", group)
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {as_moodle_cleans(group), as_moodle_cleans(escaped)}


def as_moodle_cleans(name: str) -> str:
    kept = NOT_IN_MOODLES_FOLDERS.sub("", unicodedata.normalize("NFC", name))
    return " ".join(kept.replace("_", " ").split())


def is_word_for_participant(name: str) -> bool:
    """Whether it is what Moodle calls everyone under blind marking."""
    return bool(ANONYMOUS.fullmatch(name))
