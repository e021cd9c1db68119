"""Puts the text of each footnote in place of its mark, so that a search finds them together."""

import re
from itertools import pairwise

from deskhand.knowledge.readers.markup import footnote
from deskhand.knowledge.readers.pdf.model import Phrase, Word
from deskhand.knowledge.readers.pdf.paragraphs import dehyphenate
from deskhand.knowledge.readers.pdf.phrases import write_line

_MARK = re.compile(r"\(?(\d{1,3}|[a-z]|[*†‡§]{1,3})[.)]?")
_SIGN = re.compile(r"[*†‡]{1,3}")
_WITH_EXPONENT = re.compile(r"(?:^|[\d/])(?:[kcdm]?m|ft|in|yd)$")
_LONGEST_NOTE = 500


def inline_footnotes(phrases: list[Phrase]) -> list[Phrase]:
    """Return the phrases without those footnotes that now stand at their marks."""
    marks = _marks(phrases)
    if not marks:
        return phrases
    lines: dict[int, list[Phrase]] = {}
    for phrase in phrases:
        lines.setdefault(phrase.line, []).append(phrase)
    notes: list[tuple[str, list[list[Phrase]]]] = []
    note: list[list[Phrase]] = []
    for line in _with_loose_marks_joined(list(lines.values())):
        if mark := _opening_mark(line, marks):
            notes.append((mark, note := [line]))
        elif note and _continues(note[-1][-1], line[0]):
            note.append(line)
        else:
            note = []
    used: set[Phrase] = set()
    # Each table may have notes of its own, so a mark takes the first one below it.
    for mark, note in sorted(notes, key=lambda each: each[1][0][0].top):
        top = note[0][0].top
        above = [word for word, _ in marks[mark] if word.baseline < top]
        marks[mark] = [each for each in marks[mark] if each[0] not in above]
        text = dehyphenate("\n".join(map(write_line, note)))
        text = re.sub(rf"^\W?(?:{re.escape(mark)}|[⁰¹²³⁴-⁹]+)[.)\]]*", "", text)
        is_bullet = not mark.isalnum() and sum(other == mark for other, _ in notes) > len(above)
        is_several = any(word.raised for line in note for word in line[-1].words[1:])
        if len(text) > _LONGEST_NOTE or is_bullet or is_several:
            continue
        start = _last_run_in_note(phrases, mark, top)
        in_notes = {word for phrase in used for word in phrase.words}
        for word in (word for word in above if word.baseline > start and word not in in_notes):
            word.suffix += footnote(text).text
            word.text = _without_mark(word, mark)
            used.update(phrase for line in note for phrase in line)
    return [phrase for phrase in phrases if phrase not in used]


def _last_run_in_note(phrases: list[Phrase], mark: str, above: float) -> float:
    """Return where the mark last begins a note in the midst of a line, as under a table."""
    return max(
        (
            word.baseline
            for phrase in phrases
            for before, word in pairwise(phrase.words[:-1])
            if word.raised
            and word.text == mark
            and word.after_space
            and before.text.endswith(".")
            and word.baseline < above
        ),
        default=float("-inf"),
    )


def _marks(phrases: list[Phrase]) -> dict[str, list[tuple[Word, float]]]:
    """Return, for each mark, the words that carry it and the size of the text around them."""
    marks: dict[str, list[tuple[Word, float]]] = {}
    for phrase in phrases:
        for before, word in zip([None, *phrase.words], phrase.words, strict=False):
            names = []
            if before and word.raised:
                if not (word.text in ("2", "3") and _WITH_EXPONENT.search(before.text)):
                    names = [
                        found[1] for found in map(_MARK.fullmatch, word.text.split(",")) if found
                    ]
            elif (stem := word.text.rstrip("*†‡")) != word.text and (stem or before):
                names = [word.text[len(stem) :]]
            for name in names:
                marks.setdefault(name, []).append((word, phrase.size))
    return marks


def _with_loose_marks_joined(lines: list[list[Phrase]]) -> list[list[Phrase]]:
    """Join a mark that is drawn on a baseline of its own with the text beside it."""
    joined = lines[:1]
    for above, line in pairwise(lines):
        is_loose = len(above) == 1 and _MARK.fullmatch(above[0].text)
        if is_loose and above[0].y_overlap(line[0]) > 0 and above[0].right < line[0].left:
            joined[-1] = above + line
        else:
            joined.append(line)
    return joined


def _opening_mark(line: list[Phrase], marks: dict[str, list[tuple[Word, float]]]) -> str | None:
    """Return the mark with which a line begins, if the line looks like a footnote."""
    words = [word for phrase in line for word in phrase.words]
    found = _SIGN.match(words[0].text) or _MARK.fullmatch(words[0].text)
    if not found or len(words) < 2 or len(line) > 2:
        return None
    mark = found[found.lastindex or 0]
    if mark not in marks or words[0].baseline < marks[mark][0][0].bottom:
        return None
    is_small = words[-1].size < 0.95 * marks[mark][0][1] and mark.isdigit()
    is_raised = words[0].baseline < words[1].baseline - 0.15 * words[1].size
    return mark if is_raised or is_small or _SIGN.fullmatch(mark) else None


def _continues(above: Phrase, phrase: Phrase) -> bool:
    is_close = 0 < phrase.baseline - above.baseline < 1.5 * above.size
    is_next_note = phrase.words[0].raised or _SIGN.match(phrase.text)
    is_sentence = len(above.text) > 40 or phrase.text[0].islower()
    return is_close and is_sentence and not is_next_note and abs(phrase.size - above.size) < 0.3


def _without_mark(word: Word, mark: str) -> str:
    if not word.raised:
        return word.text.removesuffix(mark)
    return ",".join(part for part in word.text.split(",") if part.strip("().") not in (mark, ""))
