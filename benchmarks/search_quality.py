"""How often search puts the right passage first, and how often it rightly finds nothing.

    DESKHAND_TEST_DATA=FOLDER python -m benchmarks.search_quality

FOLDER/xquad holds de.json and en.json of XQuAD (Artetxe, Ruder and Yogatama; CC BY-SA 4.0).
DESKHAND_EMBEDDER chooses the embedder.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from benchmarks.search_library import temporary_library
from deskhand.base.settings import load_settings
from deskhand.knowledge.readers.interface import Section
from deskhand.llm.embedding import open_embedder


def paragraphs(language):
    file = Path(os.environ["DESKHAND_TEST_DATA"]) / "xquad" / f"{language}.json"
    return [p for article in json.loads(file.read_bytes())["data"] for p in article["paragraphs"]]


async def report(name, library, questions):
    """Print the hit rates of `questions`, which pairs each with the id of its document."""
    first = among_three = nothing = 0
    for question, document_id in questions:
        hits = await library.search(question, limit=3)
        found = [hit.document_id for hit in hits]
        first += found[:1] == [document_id]
        among_three += document_id in found
        nothing += not found
    count = len(questions)
    print(
        f"{name}: {count} questions, first {first / count:.3f}, "
        f"among three {among_three / count:.3f}, nothing fits {nothing / count:.3f}"
    )


async def xquad(embedder):
    with temporary_library(embedder) as library:
        # Untitled, so that only the paragraph itself can be matched.
        added = [await library.add("", [Section(p["context"])]) for p in paragraphs("de")]
        for language in ("de", "en"):
            questions = [
                (qa["question"], staged.document_id)
                for paragraph, staged in zip(paragraphs(language), added, strict=True)
                for qa in paragraph["qas"]
            ]
            await report(f"XQuAD, {language} on de", library, questions)


async def faq(embedder):
    shop = json.loads(Path(__file__).with_name("search_faq.json").read_bytes())
    with temporary_library(embedder) as library:
        questions = []
        for entry in shop["entries"]:
            staged = await library.add(entry["title"], [Section(entry["text"])])
            questions += [(question, staged.document_id) for question in entry["questions"]]
        await report("Shop", library, questions)
        await report("Shop, off topic", library, [(q, None) for q in shop["off_topic"]])


async def main():
    embedder = open_embedder(load_settings())
    try:
        await faq(embedder)
        await xquad(embedder)
    finally:
        if embedder:
            await embedder.aclose()


if __name__ == "__main__":
    if not os.environ.get("DESKHAND_TEST_DATA"):
        sys.exit("Set DESKHAND_TEST_DATA to the folder that holds xquad/.")
    asyncio.run(main())
