"""One Agno agent for all turns, with no database."""

from contextlib import asynccontextmanager
from uuid import uuid4

from agno.agent import Agent
from agno.models.openai import OpenAIChat

from benchmarks.speed import script


@asynccontextmanager
async def open_agent(model_url, functions):
    model = OpenAIChat(id="scripted", base_url=model_url, api_key="none")
    agent = Agent(model=model, tools=functions, instructions=script.INSTRUCTIONS, telemetry=False)

    async def ask(question):
        return (await agent.arun(question, session_id=uuid4().hex)).content

    yield ask
