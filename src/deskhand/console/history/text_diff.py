"""Diffs two texts line by line, and the changed lines word by word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

Mark = Literal["same", "removed", "added", "skipped"]
_Opcode = tuple[str, int, int, int, int]

MAX_LINES = 400  # of each side of one change
_CONTEXT = 2  # unchanged lines on each side of a change
_FEW_PAIRS, _MAX_PAIRS = 100 * 100, 3000 * 3000  # of lines or words to compare
_MAX_DEPTH = 30  # of splits within splits
# Chinese, Japanese and Thai have no spaces, so each character is a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|.", re.DOTALL)


@dataclass(frozen=True)
class DiffLine:
    mark: Mark
    parts: Sequence[tuple[str, bool]] = ()  # each with whether it is what differs
    skipped: int = 0  # lines that are left out here


def diff_texts(old: str, new: str) -> list[DiffLine]:
    before, after = (text.split("\n") if text else [] for text in (old, new))
    lines: list[DiffLine] = []
    for tag, i1, i2, j1, j2 in _opcodes(before, after):
        if tag == "equal":
            lines += _context(before[i1:i2], bool(lines), (i2, j2) != (len(before), len(after)))
        else:
            lines += _diff_words(before[i1:i2], after[j1:j2])
    return lines


def _opcodes(a: Sequence[str], b: Sequence[str], depth: int = 0) -> list[_Opcode]:
    """Return difflib's opcodes. Its time grows with the square, so long texts are split first."""
    pairs = len(a) * len(b)
    if pairs > _FEW_PAIRS and depth < _MAX_DEPTH and (anchor := _anchor(a, b)):
        i, j = anchor
        head = _opcodes(a[:i], b[:j], depth + 1)
        tail = [
            (tag, i1 + i + 1, i2 + i + 1, j1 + j + 1, j2 + j + 1)
            for tag, i1, i2, j1, j2 in _opcodes(a[i + 1 :], b[j + 1 :], depth + 1)
        ]
        return _join_runs([*head, ("equal", i, i + 1, j, j + 1), *tail])
    if pairs > _MAX_PAIRS:
        return [("equal" if a == b else "replace", 0, len(a), 0, len(b))]
    return list(SequenceMatcher(None, a, b).get_opcodes())


def _anchor(a: Sequence[str], b: Sequence[str]) -> tuple[int, int] | None:
    """Return where to split both sides: at the middle one of the items that each has once."""
    in_a, in_b = Counter(a), Counter(b)
    if shared := [item for item in a if in_a[item] == in_b[item] == 1]:
        middle = shared[len(shared) // 2]
        return a.index(middle), b.index(middle)
    return None


def _join_runs(codes: list[_Opcode]) -> list[_Opcode]:
    runs = (list(run) for _, run in groupby(codes, key=lambda code: code[0]))
    return [(run[0][0], run[0][1], run[-1][2], run[0][3], run[-1][4]) for run in runs]


def _context(same: list[str], after_a_change: bool, before_a_change: bool) -> list[DiffLine]:
    lines = [DiffLine("same", [(text, False)]) for text in same]
    head, tail = _CONTEXT * after_a_change, _CONTEXT * before_a_change
    if (skipped := len(lines) - head - tail) < 2:
        return lines
    return [*lines[:head], DiffLine("skipped", skipped=skipped), *lines[head + skipped :]]


def _diff_words(removed: list[str], added: list[str]) -> Iterator[DiffLine]:
    a, b = (_WORD.findall("\n".join(lines[:MAX_LINES])) for lines in (removed, added))
    same = [code for code in _opcodes(a, b) if code[0] == "equal"]
    # Marking the words of texts that have little in common only makes them hard to read.
    shared = sum(len("".join(a[i:k]).strip()) for _, i, k, _, _ in same)
    alike = 3 * shared > min(sum(map(len, a)), sum(map(len, b)))
    sides: list[tuple[Mark, list[str], list[str], set[int]]] = [
        ("removed", removed, a, {n for _, i, k, _, _ in same for n in range(i, k)}),
        ("added", added, b, {n for _, _, _, j, m in same for n in range(j, m)}),
    ]
    for mark, lines, words, kept in sides:
        if lines:
            yield from _lines(mark, [(w, alike and n not in kept) for n, w in enumerate(words)])
        if len(lines) > MAX_LINES:
            yield DiffLine(mark, skipped=len(lines) - MAX_LINES)


def _lines(mark: Mark, words: list[tuple[str, bool]]) -> Iterator[DiffLine]:
    rows: list[list[tuple[str, bool]]] = [[]]
    for word in words:
        if word[0] == "\n":
            rows.append([])
        else:
            rows[-1].append(word)
    for row in rows:
        runs = groupby(row, key=lambda word: word[1])
        yield DiffLine(mark, [("".join(text for text, _ in run), differs) for differs, run in runs])
