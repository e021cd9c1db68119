"""Finds a table's columns from the gaps that its lines have in common."""

from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

from deskhand.knowledge.readers.pdf.model import Box, Phrase, bounds
from deskhand.knowledge.readers.pdf.phrases import make_phrase
from deskhand.knowledge.readers.pdf.regions import Lines

_MAX_HEADER_LINES = 7


class Columns:
    def __init__(self, lines: Lines) -> None:
        self.header_height = height = _header_height(lines)
        self._names = _line_of_names(lines, height)
        self._cuts = _cuts_under_names(
            lines[:height], lines[height:], lines[self._names]
        ) or _find_cuts(lines, height)
        while self._drop_needless_cut(lines):
            pass
        self.boxes = self._extents(lines)

    def __len__(self) -> int:
        return len(self._cuts) + 1

    def covered_by(self, phrase: Box) -> range:
        """Return the columns of a phrase: several if it reaches over the text of several."""
        first, last = self._between_cuts(phrase)
        if first == last:
            return range(first, first + 1)
        overlaps = {c: self.boxes[c].x_overlap(phrase) for c in range(first, last + 1)}
        least = min(0.5 * phrase.height, max(overlaps.values()))
        touched = [c for c, overlap in overlaps.items() if overlap > 0 and overlap >= least]
        return range(touched[0], touched[-1] + 1) if touched else range(first, last + 1)

    def split(self, phrase: Phrase) -> list[Phrase]:
        """Cut a phrase where it is two cells that a long text has pushed close together."""
        covered = self.covered_by(phrase)
        if len(covered) == 1 or phrase.right < 0:
            return [phrase]
        own, following = self.boxes[covered[0]], self.boxes[covered[1]]
        for at, (before, word) in enumerate(pairwise(phrase.words), 1):
            if word.after_space and word.left - before.right < 0.45 * word.size:
                continue
            ends = [each.right for each in phrase.words[at:]]
            is_aligned = abs(word.left - following.left) < 0.7 or any(
                abs(end - following.right) < 0.7 for end in ends
            )
            if is_aligned and before.right < following.left + 1 and word.left > own.right - 1:
                parts = [make_phrase(phrase.words[:at]), make_phrase(phrase.words[at:])]
                for part in parts:
                    part.order, part.line = phrase.order, phrase.line
                return [parts[0], *self.split(parts[1])]
        return [phrase]

    def _between_cuts(self, phrase: Box) -> tuple[int, int]:
        first = bisect_right(self._cuts, phrase.left)
        return first, max(first, bisect_left(self._cuts, phrase.right))

    def _members(self, lines: Lines) -> list[dict[int, Phrase]]:
        """Return for each column the phrases that are wholly inside it, by their line."""
        members: list[dict[int, Phrase]] = [{} for _ in range(len(self))]
        for number, line in enumerate(lines):
            for phrase in line:
                first, last = self._between_cuts(phrase)
                if first == last:
                    members[first][number] = phrase
        return members

    def _extents(self, lines: Lines) -> list[Box]:
        edges = [min(line[0].left for line in lines), *self._cuts]
        edges.append(max(line[-1].right for line in lines))
        boxes = []

        for column, members in enumerate(self._members(lines)):
            # The header's other lines may name several columns.
            kept = [p for at, p in members.items() if at >= self.header_height or at == self._names]
            kept = kept or list(members.values())
            boxes.append(
                Box(*bounds(kept)) if kept else Box(edges[column], 0, edges[column + 1], 0)
            )
        return boxes

    def _drop_needless_cut(self, lines: Lines) -> bool:
        """Join two columns that are one, such as a name at the left and its values at the right."""
        members, height = self._members(lines), self.header_height
        names = [{number for number in each if number < height} for each in members]
        has_values = [len(each) > len(own) for each, own in zip(members, names, strict=True)]
        candidates = []
        for at, (left, right) in enumerate(pairwise(members)):
            if left.keys() & right.keys():
                continue
            if not left or not right:
                rank = 0
            elif has_values[at] != has_values[at + 1]:
                named, valued = (at, at + 1) if has_values[at + 1] else (at + 1, at)
                rank = 1 if not names[valued] else 3
                if names[valued] and max(names[named]) > max(names[valued]) and valued:
                    rank = 2  # the name above the values is a group's
            elif not has_values[at] or bool(names[at]) != bool(names[at + 1]):
                rank = 4
            else:
                continue
            candidates.append((rank, at))
        if not candidates:
            return False
        rank, at = min(candidates)
        if rank == 3:  # a group's name in the gap between two columns
            lone = at if has_values[at + 1] else at + 1
            if 0 < lone < len(self._cuts):
                self._cuts[lone - 1 : lone + 1] = [next(iter(members[lone].values())).x]
                return True
        del self._cuts[at]
        return True


def _header_height(lines: Lines) -> int:
    """Return how many lines stand above the first values."""
    left = min(line[0].right for line in lines)
    is_bold = all(phrase.bold for phrase in lines[0])
    for at, line in enumerate(lines[: _MAX_HEADER_LINES + 1]):
        if is_bold and not all(phrase.bold for phrase in line) and line[0].left < left:
            return at
        if not all(each.bold for each in line) and any(p.is_number and p.left > left for p in line):
            return at
    return 1 if lines[0][0].left < left or len(lines) < 3 else 2


def _line_of_names(lines: Lines, header_height: int) -> int:
    """Return the line of the header that has the most names above the values."""
    values = (p for line in lines[header_height:] for p in line[1:] if p.is_number)
    left = min((phrase.left - phrase.size for phrase in values), default=float("-inf"))
    return max(
        reversed(range(header_height)),
        key=lambda at: (sum(phrase.right > left for phrase in lines[at]), len(lines[at])),
        default=0,
    )


def _cuts_under_names(header: Lines, body: Lines, names: list[Phrase]) -> list[float]:
    """Return the cuts between the body's columns, each widened to take in its name.

    A name may stand clear of its values, as when it is set left and they are set right.
    """
    if not header or not any(len(line) > 1 for line in body):
        return []
    cuts = _find_cuts(body, 0)
    members: list[list[Phrase]] = [[] for _ in range(len(cuts) + 1)]
    for phrase in (phrase for line in body for phrase in line):
        if (column := bisect_left(cuts, phrase.left)) == bisect_left(cuts, phrase.right):
            members[column].append(phrase)
    members = [each for each in members if each]
    boxes = [Box(*bounds(each)) for each in members]

    others = [phrase for line in header if line is not names for phrase in line]
    options = []
    for leans_right in (True, False):
        places = [_column_of_name(name, boxes, leans_right) for name in names]
        if None in places or len(set(places)) < len(places):
            continue
        named = {
            place: name for place, name in zip(places, names, strict=True) if place is not None
        }
        # A column of words has a name above it, if in another line of the header.
        misnamed = sum(
            boxes[at].x_overlap(name) <= 0
            and not members[at][0].is_number
            and any(boxes[at].x_overlap(other) > 0 for other in others)
            for at, name in named.items()
        )
        distance = -sum(min(boxes[at].x_overlap(name), 0) for at, name in named.items())
        options.append((misnamed, distance, leans_right, named))
    if not options:
        return []
    for at, name in min(options)[-1].items():
        boxes[at] = Box(*bounds((boxes[at], name)))
    return [(left.right + right.left) / 2 for left, right in pairwise(boxes)]


def _column_of_name(name: Phrase, columns: list[Box], leans_right: bool) -> int | None:
    touched = [at for at, column in enumerate(columns) if column.x_overlap(name) > 0]
    if touched:
        return touched[0] if len(touched) == 1 else None
    at = sum(column.x < name.x for column in columns) - (not leans_right)
    return at if 0 <= at < len(columns) else None


def _find_cuts(lines: Lines, header_height: int) -> list[float]:
    """Return a position in each gap that more lines leave open than cross."""
    left = min(line[0].right for line in lines)
    second = min((line[1].left for line in lines if len(line) > 1), default=left)
    # A lone title or note at the left may run over any number of columns.
    counted = [
        line
        for at, line in enumerate(lines)
        if len(line) > 1
        or line[0].left > left
        or line[0].right < second
        or any(
            line[0].y_overlap(near[-1]) > 0
            for near in lines[max(at - 1, 0) : at + 2]
            if near is not line
        )
    ]
    xs = sorted({x for line in counted for phrase in line for x in (phrase.left, phrase.right)})
    places = {x: place for place, x in enumerate(xs)}
    gaps = [
        (places[a.right], places[b.left])
        for line in counted
        for a, b in pairwise(line)
        if a.right < b.left
    ]
    in_header = {id(line) for line in lines[:header_height]}
    texts = [[(places[p.left], places[p.right]) for p in line] for line in counted]
    covered = _depths([text for line in texts for text in line], len(xs))
    in_body = _depths(
        [
            t
            for line, each in zip(counted, texts, strict=True)
            if id(line) not in in_header
            for t in each
        ],
        len(xs),
    )
    open_in = _depths(gaps, len(xs))
    cuts = [place for place in range(len(xs) - 1) if not covered[place]]
    for start, end in sorted(set(gaps), key=lambda gap: (gap[1] - gap[0], gap)):
        if bisect_left(cuts, start) == bisect_left(cuts, end):
            best = min(range(start, end), key=lambda p: (in_body[p], covered[p], xs[p] - xs[p + 1]))
            if open_in[best] > in_body[best]:
                cuts.insert(bisect_left(cuts, best), best)
    return [(xs[place] + xs[place + 1]) / 2 for place in cuts]


def _depths(stretches: list[tuple[int, int]], length: int) -> list[int]:
    """Return how many of the stretches cover each place."""
    steps = [0] * length
    for start, end in stretches:
        steps[start] += 1
        steps[end] -= 1
    return list(accumulate(steps))
