"""Extractive question answering: quotes the sentences of a passage that answer a question."""

import re
from typing import NamedTuple

from deskhand.base.jsontext import JsonObject
from deskhand.keyless.glossary import concepts
from deskhand.keyless.phrases import Phrases
from deskhand.keyless.responses import annotate_language
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.words import content_words

# Not at "z. B." or "am 3. Mai".
_SENTENCE_START = re.compile(r"(?<=[\w)]{3}[.!?] )(?=[^\sa-zäöü])|(?<=\n)")
_ANSWER_FIT = 0.6
_WEAK_ANSWER_FIT = 0.5
_TITLE_FIT = 0.42
_PASSAGE_FIT = 0.48
_MARGIN = 0.12
_RESCORED = 2  # passages that get a closer look
_MAX_EXCERPT = 400
_MAX_WORDS = 12


class Quote(NamedTuple):
    text: str
    fit: float


async def best_quote(
    passages: list[JsonObject], question: str, similarity: Similarity, phrases: Phrases
) -> Quote | None:
    """Return the excerpt that best answers the question, with its source, or None."""
    if not passages:
        return None
    split = [[s for s in _SENTENCE_START.split(p["text"]) if s.strip()] for p in passages]
    scored = [
        await _score(p, s, question, similarity) for p, s in zip(passages, split, strict=True)
    ]
    # The search's own order counts for a little.
    place = max(range(len(passages)), key=lambda n: max(scored[n]) - 0.02 * n)
    fit = max(scored[place])
    if fit < _ANSWER_FIT:
        rescored = [await _rescore(each, question, similarity) for each in passages[:_RESCORED]]
        place = max(range(len(rescored)), key=lambda n: rescored[n] - 0.08 * n)
        fit = rescored[place]
        if fit < _WEAK_ANSWER_FIT:
            if not await _stands_out(passages, question, similarity):
                return None
            place, fit = 0, _WEAK_ANSWER_FIT
    passage, scores = passages[place], scored[place]
    page = passage.get("page") and phrases.page.format(number=passage["page"])
    source = ", ".join(filter(None, (passage.get("title"), page, passage.get("url"))))
    text = annotate_language(_excerpt(split[place], scores), phrases)
    return Quote(f"{text}\n{phrases.source.format(source=source)}", fit)


async def _score(
    passage: JsonObject, sentences: list[str], question: str, similarity: Similarity
) -> list[float]:
    """Score each sentence by its similarity to the question, and by the words that they share."""
    asked = list(dict.fromkeys(content_words(question)))[:_MAX_WORDS]
    whole = f"{passage.get('title', '')} {passage['text']}"

    def covered(text: str) -> float:
        known, lower = concepts(text), text.lower()
        met = [bool(concepts(w) & known) or (len(w) > 4 and w in lower) for w in asked]
        return sum(met) / len(met) if met else 0

    alike = await similarity.compare([question], [*sentences, passage["text"]])
    if alike is None:  # the search went by words, and found these
        return [_ANSWER_FIT + covered(sentence) / 25 for sentence in sentences]
    *each, overall = alike[0].tolist()
    base = 0.2 * covered(whole)
    return [
        base + max(own, (own + overall) / 2) + 0.15 * covered(sentence)
        for own, sentence in zip(each, sentences, strict=True)
    ]


async def _rescore(passage: JsonObject, question: str, similarity: Similarity) -> float:
    """Score a passage again. It is no answer if one word of the question has no match in it."""
    title = passage.get("title", "")
    text = f"{title}: {passage['text']}"
    whole = await similarity.compare([question], [title or text, text])
    by_word = await similarity.compare(content_words(question)[-_MAX_WORDS:], content_words(text))
    if whole is None or by_word is None:
        return 0
    return float(whole.max() + by_word.max(axis=1).min()) / 2


async def _stands_out(passages: list[JsonObject], question: str, similarity: Similarity) -> bool:
    """Return whether the first passage is on the subject, and no other comes close."""
    texts = [f"{each.get('title', '')}: {each['text']}" for each in passages]
    alike = await similarity.compare([question], [passages[0].get("title") or texts[0], *texts])
    if alike is None:
        return False
    title, first, *others = alike[0].tolist()
    named = concepts(passages[0].get("title", "")) & concepts(question)
    on_subject = named or title >= _TITLE_FIT or first >= _PASSAGE_FIT
    return bool(on_subject and first - max(others, default=0) >= _MARGIN)


def _excerpt(sentences: list[str], scores: list[float]) -> str:
    """Return a short passage whole, and of a longer one the best sentence and what follows it."""
    if sum(map(len, sentences)) <= _MAX_EXCERPT or max(scores) == min(scores):
        return "".join(sentences).strip()
    excerpt, *following = sentences[scores.index(max(scores)) :]
    for count, sentence in enumerate(following):
        # What matched may be only a heading or a question, so one more always comes along.
        if count and len(excerpt) + len(sentence) > _MAX_EXCERPT:
            break
        excerpt += sentence
    return excerpt.strip()
