"""How well questions are grouped into gaps, when they arrive in random orders.

    python -m benchmarks.gaps [held_out|tuning] [--embedder none] [--orders 5] [--at-once]

Each question is stored as a conversation that the assistant could not answer, and the server has
grouped it before the next one comes. With `--at-once` all are stored first, as after an upgrade.
Tune on `tuning/` alone.
"""

import argparse
import random
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from benchmarks.gaps.scoring import FOLDER, load_questions, score
from deskhand.analytics.gaps.grouping import catch_up
from deskhand.analytics.gaps.tables import gap_questions
from tests.support.gaps import add_unanswered
from tests.support.loopback import Loopback
from tests.support.server import Server


def group(server, name, questions, at_once):
    """Return the score of these questions in an account of their own."""
    account_id, admin = server.add_account(f"admin@{name}.example")
    assistant_id = admin.create("/assistants", name="Ada")["id"]
    topics = {}
    for batch in [questions] if at_once else [[each] for each in questions]:
        texts, labels = zip(*batch, strict=True)
        ids = add_unanswered(server, account_id, assistant_id, texts)
        topics.update(zip(ids, labels, strict=True))
        while not server.run(catch_up(server.app, account_id)):
            pass
    query = sa.select(*gap_questions.c["conversation_id", "gap_id"])
    gaps = dict(server.run(server.app.db.read(lambda conn: conn.execute(query).all())))
    # A message that was not taken for a question counts as a group of its own.
    return score([(gaps.get(id, -id), topic) for id, topic in topics.items()])


def spread(values, format):
    return f"{mean(values):{format}} ({min(values):{format}} to {max(values):{format}})"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("sets", nargs="?", default="held_out", choices=["held_out", "tuning"])
    parser.add_argument("--embedder", default="")
    parser.add_argument("--orders", type=int, default=5)
    parser.add_argument("--at-once", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Loopback() as model:
        settings = {"model": "unused", "model_url": model.url, "embedder": options.embedder}
        with Server(data_dir=Path(folder), **settings) as server:
            if embedder := server.app.knowledge.index.embedder:
                server.run(embedder.prepare())
            for path in sorted((FOLDER / options.sets).glob("*.yaml")):
                questions, scores = load_questions(path), []
                for seed in range(options.orders):
                    order = random.Random(seed).sample(questions, len(questions))
                    name = f"{path.stem.replace('_', '-')}-{seed}"
                    scores.append(group(server, name, order, options.at_once))
                groups, precision, recall = zip(*scores, strict=True)
                print(
                    f"{path.stem:15} groups {spread(groups, '.0f')}",
                    f"precision {spread(precision, '.0%')}",
                    f"recall {spread(recall, '.0%')}",
                    sep="   ",
                    flush=True,
                )


if __name__ == "__main__":
    main()
