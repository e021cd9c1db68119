"""Recognises the columns of a table of questions and answers, in any language."""

import re
from collections.abc import Iterable
from functools import partial

from deskhand.knowledge.readers.table.grid import Row
from deskhand.knowledge.readers.table.words import normalise_name

# Only questions that lack a question mark need their column's name to be known.
_QUESTION = re.compile(
    r"(faq |customer |kunden)?(questions?|fragen?|q|f|preguntas?|perguntas?|domand[ae]|vra(ag|gen)"
    r"|pytani[ea]|soru(lar)?|otázk[ay]|fråga|spørgsmål|spørsmål|kysymys|kérdés|întrebare|питання"
    r"|запитання|вопросы?|ερώτηση|سؤال|السؤال|שאלה|问题|問題|質問|질문)( text)?"
)
_ANSWER = re.compile(
    r"(faq )?(answers?|antwort(en)?|responses?|reply|a|réponses?|respuestas?|respostas?|rispost[ae]"
    r"|antwoord(en)?|odpowied(ź|zi)|cevap(lar)?|yanıt|odpověď|svar|vastaus|válasz|răspuns|відповідь"
    r"|ответы?|απάντηση|جواب|الجواب|إجابة|الإجابة|תשובה|答案|回答|답변)( text)?"
)
_QUESTION_MARKS = ("?", "？", "؟")
_GREEK_QUESTION = re.compile("[α-ωά-ώ];")
_WORD = re.compile(r"[^\W\d]{2}")
_LONG_ANSWER = 40  # characters on average


def asks(text: str) -> bool:
    return text.endswith(_QUESTION_MARKS) or bool(_GREEK_QUESTION.search(text[-2:]))


def names_questions(names: list[str]) -> bool:
    """Return whether these are the names of a column of questions and one of answers."""
    return bool(_matching(_QUESTION, names) and _matching(_ANSWER, names))


def find_questions(labels: list[str], body: list[Row]) -> dict[int, int | None]:
    """Return each column of questions with its answers' column, or None if all others answer."""
    questions, answers = _matching(_QUESTION, labels), _matching(_ANSWER, labels)
    # "F" and "A" may as well be zones, with a price in each cell.
    questions = [c for c in questions if any(_WORD.search(row.cells[c].text) for row in body)]
    if questions and len(questions) == len(answers):
        # Several pairs are several languages, as in "Question (EN)".
        by_language = partial(sorted, key=lambda column: labels[column].partition("(")[2].lower())
        return dict(sorted(zip(by_language(questions), by_language(answers), strict=True)))
    asking = [
        column
        for column in range(len(labels))
        if 2 * sum(asks(row.cells[column].text) for row in body) > len(body)
        and all(len(row.cells[column].text) != 1 for row in body)  # "?" is an unknown value
    ]
    if len(asking) != 1:
        return {}
    if len(answers) == 1 and answers != asking:
        return {asking[0]: answers[0]}
    if 2 * sum(any(row.texts[asking[0] + 1 :]) for row in body) <= len(body):
        return {}  # the answers stand below their questions, or there are none
    others = (column for column in range(len(labels)) if column != asking[0])
    sizes = sorted((sum(len(row.cells[c].text) for row in body), c) for c in others)
    *rest, (longest, column) = sizes or [(0, 0)]
    stands_out = longest >= max(_LONG_ANSWER * len(body), 2 * sum(size for size, _ in rest))
    return {asking[0]: column if stands_out else None}


def _matching(pattern: re.Pattern[str], names: Iterable[str]) -> list[int]:
    return [column for column, name in enumerate(names) if pattern.fullmatch(normalise_name(name))]
