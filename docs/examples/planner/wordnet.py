"""Reads WordNet 3.0, which is made by Princeton University, from Debian's wordnet-base."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FOLDER = Path("/usr/share/wordnet")


class Noun(NamedTuple):
    """One meaning, with the first of the words that have it."""

    id: str
    word: str
    definition: str


def _lines(name: str) -> Iterator[str]:
    if not FOLDER.is_dir():
        raise FileNotFoundError(f"{FOLDER} is missing: install the package wordnet-base")
    with (FOLDER / name).open() as lines:
        yield from (line for line in lines if not line.startswith(" "))  # Those are the licence.


def nouns() -> list[Noun]:
    found = []
    for line in _lines("data.noun"):
        fields, _, gloss = line.partition(" | ")
        id, _, _, _, word, _ = fields.split(" ", 5)
        definition = gloss.partition('; "')[0].strip()  # Examples of its use follow.
        found.append(Noun(id, word.replace("_", " "), definition))
    return found


def parents() -> dict[str, list[str]]:
    """For each noun's id, the ids of what it is a kind of, or an instance of."""
    found = {}
    for line in _lines("data.noun"):
        pointers = line.partition(" | ")[0].split(" @")[1:]
        found[line[:8]] = [pointer.split(" ", 2)[1] for pointer in pointers]
    return found


def words_in_use() -> set[str]:
    """The words that occur in the texts which WordNet's makers tagged."""
    return {line.partition("%")[0] for line in _lines("cntlist.rev")}
