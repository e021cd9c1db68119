"""Searching 50,000 chunks, against a bare numpy scan of as many vectors in the same run.

    python -m benchmarks.search_speed

Words follow Zipf's law. Vectors are random, so that embedding costs nothing, and lean one way,
so that every search has hits to fetch.
"""

import asyncio
from statistics import median
from time import perf_counter

import numpy as np

from benchmarks.search_library import temporary_library
from deskhand.knowledge.readers.interface import Section
from deskhand.llm.embedding.interface import normalized

DOCUMENTS, CHUNKS_EACH, DIMENSIONS = 500, 100, 384
random = np.random.default_rng(1)
LETTERS = list("eeeennniiisssrrraaattddhhuullccggmmoobwfkzpv")
WORDS = ["".join(random.choice(LETTERS, random.integers(3, 12))) for _ in range(60_000)]


def sentence(words):
    ranks = (len(WORDS) ** random.random(words)).astype(int)
    return " ".join(WORDS[rank] for rank in ranks)


def vectors(count):
    return normalized(random.standard_normal((count, DIMENSIONS), np.float32) + 0.7)


class RandomEmbedder:
    identity, window = "random", 500
    count_tokens = staticmethod(len)

    async def prepare(self):
        pass

    async def embed_passages(self, texts):
        return vectors(len(texts))

    async def embed_query(self, text):
        return vectors(1)[0]

    async def unrelated_similarity(self):
        return 0.0


async def timed_search(library):
    query, start = sentence(9), perf_counter()
    hits = await library.search(query)
    assert len(hits) == 5
    return perf_counter() - start


def timed_scan(matrix):
    query, start = vectors(1)[0], perf_counter()
    np.argpartition(-(matrix @ query), 5)
    return perf_counter() - start


async def main():
    with temporary_library(RandomEmbedder()) as library:
        chunks = 0
        for _ in range(DOCUMENTS):
            sections = [Section(sentence(48)) for _ in range(CHUNKS_EACH)]
            chunks += (await library.add("", sections)).chunks
        matrix = vectors(chunks)
        first = await timed_search(library)
        pairs = [(await timed_search(library), timed_scan(matrix)) for _ in range(200)]
        await library.add("", [Section(sentence(48))])
        changed = await timed_search(library)
    search, scan = map(median, zip(*pairs, strict=True))
    print(f"{chunks} chunks: search {search * 1000:.1f} ms, scan {scan * 1000:.1f} ms")
    print(f"ratio {search / scan:.2f}")
    print(f"first search {first:.2f} s, first after a new document {changed:.2f} s")


if __name__ == "__main__":
    asyncio.run(main())
