"""The user's code: a query for the clues of a nature crossword, and the lines that plan it."""

import re

from lexicon import Lexicon
from placer_client import Client, Filter, Pipeline, Remote, profile
from wordnet import Noun

WORD = re.compile("[a-z]+")
JARGON = re.compile(r"\b(genus|genera|family|order|species)\b")


def one_word(noun: Noun) -> bool:
    return bool(WORD.fullmatch(noun.word))


def fits_grid(noun: Noun) -> bool:
    return 4 <= len(noun.word) <= 10


def short_clue(noun: Noun) -> bool:
    return len(noun.definition) <= 80


def no_jargon(noun: Noun) -> bool:
    return not JARGON.search(noun.definition)


def no_giveaway(noun: Noun) -> bool:
    return noun.word[:4].lower() not in noun.definition.lower()


def query(lexicon: Lexicon) -> list[Filter]:
    """In the order in which one would say it: the theme, then the answer, then the clue."""

    def living(nouns: list[Noun]) -> object:
        return lexicon.ask("/living", [noun.id for noun in nouns])

    def plain(nouns: list[Noun]) -> object:
        return lexicon.ask("/plain", [noun.definition for noun in nouns])

    return [
        Filter(living, price=0.0001, remote=Remote(batch_size=50, max_rate=50, concurrency=4)),
        Filter(one_word),
        Filter(fits_grid),
        Filter(short_clue),
        Filter(plain, price=0.0002, remote=Remote(batch_size=20, max_rate=100, concurrency=4)),
        Filter(no_jargon),
        Filter(no_giveaway),
    ]


def find_clues(
    client: Client, filters: list[Filter], sample: list[Noun], nouns: list[Noun]
) -> list[Noun]:
    instance = profile(filters, sample)
    result = client.solve(instance)
    return list(Pipeline(filters, instance, result).run(nouns))
