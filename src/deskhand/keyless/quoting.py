"""The sentences of the knowledge that answer a question, if any do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject
from deskhand.keyless.foreign import introduced
from deskhand.keyless.glossary import concepts
from deskhand.keyless.meaning import Meaning
from deskhand.keyless.phrases import Phrases
from deskhand.keyless.words import content_words

# Not at "z. B." or "am 3. Mai".
_SENTENCE_START = re.compile(r"(?<=[\w)]{3}[.!?] )(?=[^\sa-zäöü])|(?<=\n)")
_ANSWERS = 0.6
_MAY_ANSWER = 0.5
_ON_THE_SUBJECT = 0.42
_NEAR = 0.48
_LEAD = 0.12
_DOUBTFUL = 2  # passages that get a closer look
_MAX_EXCERPT = 400
_MAX_WORDS = 12


@dataclass(frozen=True)
class Quote:
    text: str
    fit: float


async def quote(
    passages: Sequence[JsonObject], question: str, meaning: Meaning, say: Phrases
) -> Quote | None:
    if not passages:
        return None
    split = [[s for s in _SENTENCE_START.split(p["text"]) if s.strip()] for p in passages]
    scored = [await _scores(p, s, question, meaning) for p, s in zip(passages, split, strict=True)]
    # The search's own order counts for a little.
    place = max(range(len(passages)), key=lambda n: max(scored[n]) - 0.02 * n)
    fit = max(scored[place])
    if fit < _ANSWERS:
        looks = [await _closer_look(each, question, meaning) for each in passages[:_DOUBTFUL]]
        place = max(range(len(looks)), key=lambda n: looks[n] - 0.08 * n)
        fit = looks[place]
        if fit < _MAY_ANSWER:
            if not await _stands_out(passages, question, meaning):
                return None
            place, fit = 0, _MAY_ANSWER
    passage, scores = passages[place], scored[place]
    page = passage.get("page") and say.page.format(number=passage["page"])
    source = ", ".join(filter(None, (passage.get("title"), page, passage.get("url"))))
    text = introduced(_excerpt(split[place], scores), say)
    return Quote(f"{text}\n{say.source.format(source=source)}", fit)


async def _scores(
    passage: JsonObject, sentences: list[str], question: str, meaning: Meaning
) -> list[float]:
    """A sentence's likeness to the question, and how many of the question's words are met."""
    asked = list(dict.fromkeys(content_words(question)))[:_MAX_WORDS]
    whole = f"{passage.get('title', '')} {passage['text']}"

    def covered(text: str) -> float:
        known, lower = concepts(text), text.lower()
        met = [bool(concepts(w) & known) or (len(w) > 4 and w in lower) for w in asked]
        return sum(met) / len(met) if met else 0

    alike = await meaning.compare([question], [*sentences, passage["text"]])
    if alike is None:  # the search went by words, and found these
        return [_ANSWERS + covered(sentence) / 25 for sentence in sentences]
    *each, overall = alike[0].tolist()
    base = 0.2 * covered(whole)
    return [
        base + max(own, (own + overall) / 2) + 0.15 * covered(sentence)
        for own, sentence in zip(each, sentences, strict=True)
    ]


async def _closer_look(passage: JsonObject, question: str, meaning: Meaning) -> float:
    """A passage on the right subject is no answer if one word of the question has no kin in it."""
    title = passage.get("title", "")
    text = f"{title}: {passage['text']}"
    whole = await meaning.compare([question], [title or text, text])
    kin = await meaning.compare(content_words(question)[-_MAX_WORDS:], content_words(text))
    if whole is None or kin is None:
        return 0
    return float(whole.max() + kin.max(axis=1).min()) / 2


async def _stands_out(passages: Sequence[JsonObject], question: str, meaning: Meaning) -> bool:
    """The first passage is on the subject, and no other comes close."""
    texts = [f"{each.get('title', '')}: {each['text']}" for each in passages]
    alike = await meaning.compare([question], [passages[0].get("title") or texts[0], *texts])
    if alike is None:
        return False
    title, first, *others = alike[0].tolist()
    named = concepts(passages[0].get("title", "")) & concepts(question)
    on_subject = named or title >= _ON_THE_SUBJECT or first >= _NEAR
    return bool(on_subject and first - max(others, default=0) >= _LEAD)


def _excerpt(sentences: list[str], scores: list[float]) -> str:
    """A short passage whole. Of a longer one, the best sentence and what follows it."""
    if sum(map(len, sentences)) <= _MAX_EXCERPT or max(scores) == min(scores):
        return "".join(sentences).strip()
    excerpt, *following = sentences[scores.index(max(scores)) :]
    for count, sentence in enumerate(following):
        # What matched may be only a heading or a question, so one more always comes along.
        if count and len(excerpt) + len(sentence) > _MAX_EXCERPT:
            break
        excerpt += sentence
    return excerpt.strip()
