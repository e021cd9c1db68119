"""Loads the labelled questions, and scores a grouping of them by its pairs."""

from collections import Counter
from math import comb
from pathlib import Path
from typing import NamedTuple

import yaml

FOLDER = Path(__file__).parent


class Score(NamedTuple):
    groups: int
    precision: float  # the share of the pairs grouped together that share a topic
    recall: float  # the share of the pairs that share a topic that are grouped together


def load_questions(path):
    """Return pairs of a question and its topic."""
    topics = yaml.safe_load(path.read_text("utf-8"))
    return [(question, topic) for topic, questions in topics.items() for question in questions]


def score(labels):
    """Score pairs of a gap and a topic, one for each question."""

    def pairs(values):
        return sum(comb(count, 2) for count in Counter(values).values())

    gaps, topics = zip(*labels, strict=True)
    right = pairs(labels)
    return Score(len(set(gaps)), right / max(pairs(gaps), 1), right / pairs(topics))
