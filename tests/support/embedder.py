"""An OpenAI-compatible embeddings server on loopback. Texts are alike if they share words."""

import hashlib
import re

import numpy as np

from tests.support.loopback import Loopback, json_answer

DIMENSIONS = 256


class ScriptedEmbedder(Loopback):
    """`synonyms` maps a word to another of the same meaning. Set `down` to make it fail."""

    def __init__(self):
        super().__init__(self.embed)
        self.synonyms = {}
        self.down = False
        self.dimensions = DIMENSIONS
        self.settings = {"embedder": "scripted", "embedder_url": f"{self.url}/v1"}

    @property
    def texts(self):
        return [text for request in self.requests for text in request.json["input"]]

    def embed(self, request):
        if self.down:
            return json_answer({"error": {"message": "overloaded"}}, 503)
        data = [
            {"object": "embedding", "index": index, "embedding": self.vector(text).tolist()}
            for index, text in enumerate(request.json["input"])
        ]
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        return json_answer({"object": "list", "model": "scripted", "data": data, "usage": usage})

    def vector(self, text):
        total = np.zeros(self.dimensions)
        for word in set(re.findall(r"\w+", text.lower())):
            noise = hashlib.shake_128(self.synonyms.get(word, word).encode())
            total += np.frombuffer(noise.digest(self.dimensions), np.int8) + 0.5
        return total
