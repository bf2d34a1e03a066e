"""The data and the query: made-up shop reviews, and six predicates over them."""

import json
import math
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Review = dict[str, Any]

PARIS = (48.86, 2.35)
ELSEWHERE = [(52.52, 13.40), (40.42, -3.70), (41.90, 12.50), (51.51, -0.13)]
PRAISE = ["lovely", "quick", "sturdy", "perfect"]
COMPLAINTS = ["broken", "late", "flimsy", "awful"]
FILLER = ["the", "parcel", "came", "and", "it", "was", "really", "quite", "box", "lamp", "today"]


def _review(number: int, near_paris: float, rng: random.Random) -> Review:
    latitude, longitude = PARIS if rng.random() < near_paris else rng.choice(ELSEWHERE)
    words = rng.choices(FILLER, k=12) + rng.sample(COMPLAINTS if rng.random() < 0.4 else PRAISE, 2)
    if rng.random() < 0.35:
        words.append(rng.choice(["refund", "money back"]))
    if rng.random() < 0.15:
        words.append("https://deals.example")
    rng.shuffle(words)
    order = rng.randrange(10**6, 10**7) * 97 + (1 if rng.random() < 0.9 else 0)
    return {
        "id": number,
        "order": order,
        "age_days": rng.randrange(100),
        "at": [round(latitude + rng.uniform(-0.2, 0.2), 3), longitude],
        "text": " ".join(words),
    }


def generate(batches: int, rows: int, near_paris: float, seed: int) -> list[bytes]:
    """Batches of reviews, one JSON object to a line; `near_paris` is the share written there."""
    rng = random.Random(seed)
    return [
        "".join(
            json.dumps(_review(batch * rows + row, near_paris, rng)) + "\n" for row in range(rows)
        ).encode()
        for batch in range(batches)
    ]


def _not_spam(review: Review) -> bool:
    return "://" not in review["text"]


def _negative(review: Review) -> bool:
    words = review["text"].split()
    return sum(word in COMPLAINTS for word in words) > sum(word in PRAISE for word in words)


def _recent(review: Review) -> bool:
    return bool(review["age_days"] < 90)


def _verified(review: Review) -> bool:
    return bool(review["order"] % 97 == 1)


def _refund(review: Review) -> bool:
    return re.search(r"\b(refund|money back)\b", review["text"]) is not None


def _nearby(review: Review) -> bool:
    return math.dist(review["at"], PARIS) < 0.5


@dataclass(frozen=True)
class Filter:
    keeps: Callable[[Review], bool]
    # SIMULATED: what a row would cost a real service of this kind, on a machine of speed 1.
    # Only the tiers read it. The planner has to measure it.
    seconds_per_row: float


# "Recent complaints from buyers around Paris who want their money back", in the order written.
QUERY = {
    "not_spam": Filter(_not_spam, 500e-6),
    "negative": Filter(_negative, 900e-6),
    "recent": Filter(_recent, 100e-6),
    "verified": Filter(_verified, 140e-6),
    "refund": Filter(_refund, 300e-6),
    "nearby": Filter(_nearby, 180e-6),
}
