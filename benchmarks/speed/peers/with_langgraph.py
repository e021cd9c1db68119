"""LangGraph's usual loop of a model and a tool node, with one of its checkpointers."""

import tempfile
from contextlib import asynccontextmanager
from uuid import uuid4

from langchain_core.messages import SystemMessage
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from benchmarks.speed import script


@asynccontextmanager
async def open_agent(model_url, functions, database_url=None):
    tools = [StructuredTool.from_function(coroutine=f, parse_docstring=True) for f in functions]
    model = ChatOpenAI(model="scripted", base_url=model_url, api_key="none").bind_tools(tools)
    system = SystemMessage(script.INSTRUCTIONS)

    async def think(state):
        return {"messages": [await model.ainvoke([system, *state["messages"]])]}

    async def route(state):  # a plain function would be sent to a thread
        return tools_condition(state)

    graph = StateGraph(MessagesState).add_node("model", think).add_node("tools", ToolNode(tools))
    graph.add_edge(START, "model").add_edge("tools", "model").add_conditional_edges("model", route)
    async with _checkpointer(database_url) as saver:
        agent = graph.compile(checkpointer=saver)

        async def ask(question):
            thread = {"configurable": {"thread_id": uuid4().hex}}
            state = await agent.ainvoke({"messages": [("user", question)]}, thread)
            return state["messages"][-1].content

        yield ask


@asynccontextmanager
async def _checkpointer(database_url):
    if database_url:
        async with AsyncPostgresSaver.from_conn_string(database_url) as saver:
            await saver.setup()
            yield saver
        return
    with tempfile.TemporaryDirectory() as folder:
        async with AsyncSqliteSaver.from_conn_string(f"{folder}/checkpoints.db") as saver:
            yield saver
