"""Measures how well a conversation's language is detected, and what that costs.

    DESKHAND_TEST_DATA=FOLDER python -m benchmarks.language [--show]

It reads the support messages beside it, the public data sets if the folder is given, and the
translations of the system's programs in /usr/share/locale.
"""

import gettext
import json
import os
import random
import re
import sys
import time
from collections import Counter
from itertools import accumulate
from pathlib import Path

import yaml
from anyascii import anyascii

from deskhand.language.detection import follow_language, load_detector
from deskhand.language.tags import LANGUAGES, supported_language

OTHERS = "ru be bg sr cs sk hr sl ro ca gl sv da nb fi hu el id vi ja zh_CN ko ar he"
SAMPLE = 300
PLAIN_SENTENCE = re.compile(r"[^%\n\t_<>{}=/\\|$&\[\]-]+")


def report(name, cases):
    """Print how many of the cases, each a text, a result and the right one, came out right."""
    wrong = [(text, found) for text, found, right in cases if found != right]
    mistakes = ", ".join(f"{k} {n}" for k, n in Counter(f for _, f in wrong).most_common(4))
    share = 1 - len(wrong) / len(cases)
    print(f"{name:46} {len(cases) - len(wrong):5}/{len(cases):<5} {share:6.1%}  {mistakes}")
    if "--show" in sys.argv:
        for text, found in wrong[:20]:
            print(f"    {found}: {text[:150]!r}")


def as_first(messages, hint=None):
    return [(text, follow_language(hint, text, is_first=True), code) for code, text in messages]


def support_messages():
    labelled = yaml.safe_load(Path(__file__).with_name("support.yaml").read_bytes())
    messages = [(code, text) for code, texts in labelled.items() for text in texts]
    report("support: first message", as_first(messages))
    hurried = [(code, text if code == "uk" else anyascii(text)) for code, text in messages]
    report("support: lower case, no diacritics", as_first((c, t.lower()) for c, t in hurried))
    foreign = [(code, text) for code, text in messages if code != "en"]
    report("support: against an English hint", as_first(foreign, "en"))
    changes = [(text, follow_language("en", text), code) for code, text in foreign]
    report("support: as a change from English", changes)
    report("support: kept", [(text, follow_language(c, text), c) for c, text in messages])
    start = time.process_time()
    as_first(messages * 10)
    print(f"CPU per message: {(time.process_time() - start) / len(messages) * 100:.2f} ms")


def public_data(folder):
    for code in ("en", "de"):
        articles = json.loads((folder / "xquad" / f"{code}.json").read_bytes())["data"]
        asked = [qa["question"] for a in articles for p in a["paragraphs"] for qa in p["qas"]]
        report(f"XQuAD {code}: first message", as_first((code, text) for text in asked))
        report(f"XQuAD {code}: kept", [(text, follow_language(code, text), code) for text in asked])
    cases = []
    for line in (folder / "tau-airline" / "runs.jsonl").read_text().splitlines():
        said = [each["content"] for each in json.loads(line)["messages"] if each["role"] == "user"]
        _, *languages = accumulate([None, *said], follow_language)
        turns = list(zip(said, languages, strict=True))
        cases.append((*next((turn for turn in turns if turn[1] != "en"), turns[0]), "en"))
    report("tau-airline: conversations English throughout", cases)


def translations(locale):
    """Return a sample of a language's translated messages that have 3 to 12 words."""
    texts = set()
    for path in Path("/usr/share/locale", locale, "LC_MESSAGES").glob("*.mo"):
        if path.name.startswith(("iso", "xkeyboard")):  # lists of names
            continue
        with path.open("rb") as file:
            try:
                catalog = gettext.GNUTranslations(file)._catalog
            except (UnicodeError, IndexError):
                continue
        texts |= {
            text
            for english, text in catalog.items()
            if isinstance(english, str) and english != text and 3 <= len(english.split()) <= 12
            if PLAIN_SENTENCE.fullmatch(text)
        }
    return random.Random(1).sample(sorted(texts), min(SAMPLE, len(texts)))


def system_catalogs():
    own = [(code, text) for code in LANGUAGES[1:] for text in translations(code)]
    if not own:
        return
    report("gettext: first message", as_first(own))
    report("gettext: kept", [(text, follow_language(code, text), code) for code, text in own])
    everything = []
    for locale in OTHERS.split():
        found = as_first((None, text) for text in translations(locale))
        if cases := [(text, supported_language(code), None) for text, code, _ in found]:
            report(f"gettext {locale}: taken for none of the ten", cases)
            everything += cases
    report("gettext, all others: taken for none of the ten", everything)


if __name__ == "__main__":
    began = time.process_time()
    load_detector()
    print(f"CPU to load the model: {time.process_time() - began:.2f} s")
    support_messages()
    if data := os.environ.get("DESKHAND_TEST_DATA"):
        public_data(Path(data))
    system_catalogs()
