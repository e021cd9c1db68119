"""Reads a table of questions and answers, whichever file it came in."""

import re
from dataclasses import dataclass

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers.interface import ParsedDocument, Section, skip_warnings
from deskhand.knowledge.readers.outline import clean_text, one_line

Row = tuple[int, list[str]]  # its number, as a spreadsheet shows it, and its cells

HEADER_ROWS = 50
NO_HEADER = (
    "No columns of questions and answers were found. "
    'Add a header row with "Question" and "Answer" (or "Frage" and "Antwort").'
)
_QUESTION = re.compile(r"(faq |customer |kunden)?(questions?|fragen?|q|f|питання|вопрос)( text)?")
_ANSWER = re.compile(r"(faq )?(answers?|antwort(en)?|responses?|reply|a|відповідь|ответ)( text)?")


@dataclass(frozen=True)
class Columns:
    question: int
    answer: int
    header: list[str] | None
    start: int  # the position of the first row of answers


def columns_by_header(rows: list[Row], where: str = "") -> Columns | None:
    for position, (number, cells) in enumerate(rows[:HEADER_ROWS]):
        names = [_column_name(cell) for cell in cells]
        questions = [column for column, name in enumerate(names) if _QUESTION.fullmatch(name)]
        answers = [column for column, name in enumerate(names) if _ANSWER.fullmatch(name)]
        if not (questions and answers):
            continue
        if len(questions) + len(answers) > 2:
            listed = ", ".join(f'"{one_line(cells[c])}"' for c in sorted(questions + answers)[:6])
            raise Invalid(
                f"Row {number}{where} is ambiguous: it has the columns {listed}. "
                "Keep one column of questions and one of answers."
            )
        return Columns(questions[0], answers[0], cells, position + 1)
    return None


def guess_columns(rows: list[Row]) -> Columns | None:
    """Find columns without a header: there are two, and the first mostly holds questions."""
    used = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})
    if len(used) != 2:
        return None
    asks = [_cell(cells, used[0]).endswith("?") for _, cells in rows]
    return Columns(used[0], used[1], None, 0) if asks[0] and 2 * sum(asks) > len(asks) else None


def read_answers(rows: list[Row], columns: Columns, where: str = "") -> ParsedDocument:
    sections, unanswered, cut = [], [], []
    unnamed = columns.header is not None and not _cell(columns.header, columns.answer + 1)
    for number, cells in rows[columns.start :]:
        question, answer = _cell(cells, columns.question), _cell(cells, columns.answer)
        if question and not answer:
            unanswered.append(number)
        if not answer or cells == columns.header:
            continue
        if not question:
            raise Invalid(
                f"Row {number}{where} has an answer but no question. Add one, or delete the row."
            )
        if unnamed and _cell(cells, columns.answer + 1):
            cut.append(number)  # perhaps the answer's rest, after an unquoted separator
        sections.append(Section(answer, (one_line(question),)))
    warnings = skip_warnings("row", unanswered, "no answer.", where)
    warnings += skip_warnings("part of row", cut, "the cell after the answer has no header.", where)
    return ParsedDocument(sections, warnings=warnings)


def _cell(cells: list[str], column: int) -> str:
    return clean_text(cells[column]) if column < len(cells) else ""


def _column_name(cell: str) -> str:
    """Normalise a header's cell, as "Question (EN):" to "question"."""
    return " ".join(re.findall(r"[^\W_]+|#", cell.partition("(")[0].casefold()))
