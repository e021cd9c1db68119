"""A model and a search that follow the script. The real ones would have to be downloaded first."""

from collections import deque
from pathlib import Path
from string import Template

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.conversations.entries import ToolCall
from deskhand.demo.sample_week.script import CustomerStep
from deskhand.knowledge.knowledge_base import KnowledgeBase, Passage
from deskhand.knowledge.readers.csv_file import read_csv
from deskhand.knowledge.readers.markdown_file import read_markdown
from deskhand.llm.interface import Model, ModelCall, ModelReply, ModelRequest, OnText, Usage
from deskhand.llm.models import ModelChoice, Models
from deskhand.tools.fields.slugs import HANDOFF

_DOCUMENTS = Path(__file__).parents[1] / "documents"
_CHARACTERS_A_TOKEN = 4


class ScriptedModel:
    """Gives the replies of one step, and reports about as many tokens as a real model would."""

    name = "openai:gpt-4.1"  # for its list price

    def __init__(self) -> None:
        self.replies: deque[ModelReply] = deque()

    def follow(self, step: CustomerStep, tomorrow: str) -> None:
        calls: dict[str, JsonObject] = {}
        if step.finds is not None:
            calls["searchKnowledge"] = {"query": step.customer}
        calls |= step.calls
        if step.hands_over:
            calls[HANDOFF] = {"reason": step.hands_over}
        for tool, arguments in calls.items():
            dated = {
                name: Template(value).substitute(tomorrow=tomorrow) if name == "time" else value
                for name, value in arguments.items()
            }
            self.replies.append(ModelReply(calls=(ModelCall(ToolCall.new_id(), tool, dated),)))
        self.say(step.assistant)

    def say(self, text: str | None) -> None:
        if text:
            self.replies.append(ModelReply(text))

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        reply = self.replies.popleft()
        tools = "".join(tool.description + tool.schema_text for tool in request.tools)
        read = f"{request.instructions}{tools}{request.history}"
        written = reply.text + "".join(c.tool + compact_json(c.arguments) for c in reply.calls)
        usage = Usage(len(read) // _CHARACTERS_A_TOKEN, len(written) // _CHARACTERS_A_TOKEN)
        return ModelReply(reply.text, reply.calls, usage=usage)


class OneModel(Models):
    """Gives every assistant the same model."""

    def __init__(self, model: Model) -> None:
        self._only = model

    def get(self, choice: ModelChoice) -> Model:
        return self._only


class ScriptedSearch(KnowledgeBase):
    """Finds those sections of the demo's documents whose headings are in `headings`."""

    def __init__(self) -> None:
        self.headings: list[str] = []
        self._passages: dict[str, Passage] = {}
        for pattern, read in (("*.md", read_markdown), ("*.csv", read_csv)):
            for file in _DOCUMENTS.glob(pattern):
                document = read(file.read_text("utf-8"))
                title = document.title or "Common questions"
                for section in document.sections:
                    heading = section.headings[-1]
                    text = f"{heading}\n{section.text.strip()}"
                    self._passages[heading] = Passage(0, title, text, 1, None, None, False)

    async def search(
        self, account_id: int, query: str, *, limit: int, assistant_id: int | None = None
    ) -> list[Passage]:
        return [self._passages[heading] for heading in self.headings]
