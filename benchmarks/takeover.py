"""How long does a customer wait when the server that is answering them is killed?

Run `python -m tests.support.cluster python -m benchmarks.takeover` from the repository's root.
"""

import time

from tests.support.postgres import new_database
from tests.support.process import ServerProcess
from tests.support.scripted import ScriptedModel, says
from tests.support.server import Chat, Client
from tests.support.shop import Gate

_TIMEOUT_SECONDS = 120


def seconds_until_answered():
    with new_database() as database, ScriptedModel() as model:
        settings = database | {"model": "scripted", "model_url": model.url}
        env = {f"DESKHAND_{name.upper()}": value for name, value in settings.items()}
        model.will(stuck := Gate(says("Too late.")), says("Here I am."))
        with ServerProcess(env) as dying:
            admin = dying.init()
            begun = admin.chat()
            begun.send("Hello")
            stuck.wait()
            with ServerProcess(env) as other, Client(other.url, admin.token) as client:
                dying.kill()
                killed, chat = time.monotonic(), Chat(client, begun.created)
                while not chat.texts("assistant") and time.monotonic() - killed < _TIMEOUT_SECONDS:
                    time.sleep(0.1)
                took = time.monotonic() - killed
                stuck.open()
                assert chat.texts("assistant") == ["Here I am."]
                return took


if __name__ == "__main__":
    times = [seconds_until_answered() for _ in range(3)]
    print("Answered by the other server after", ", ".join(f"{each:.1f} s" for each in times))
