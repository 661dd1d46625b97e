"""LangGraph with SQLite checkpoints: a supervisor, a graph that fans out, and one of layers. Each run is a new thread."""

from functools import partial
from typing import Any
from uuid import uuid4

import aiosqlite
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph_supervisor import create_supervisor

from .work import LAYERS, LENSES, PROMPTS, QUESTION, REQUEST, TASK, Job, Run


def model(job: Job, name: str) -> ChatOpenAI:
    return ChatOpenAI(model=name, base_url=job.base_url, api_key="none")


async def running(job: Job, graph: StateGraph, text: str) -> list[Run]:
    app = graph.compile(checkpointer=AsyncSqliteSaver(await aiosqlite.connect("checkpoints.db")))

    async def run() -> str:
        state = await app.ainvoke({"messages": [{"role": "user", "content": text}]}, {"configurable": {"thread_id": str(uuid4())}})
        return " ".join(message.text for message in state["messages"])

    return [run] * job.at_once


async def relay(job: Job) -> list[Run]:
    agents = [create_agent(model(job, name), name=name, system_prompt=PROMPTS[name]) for name in LENSES]
    return await running(job, create_supervisor(agents, model=model(job, "Quill"), prompt=PROMPTS["Quill"]), REQUEST)


async def conspiracy(job: Job) -> list[Run]:
    async def answer(name: str, chat: ChatOpenAI, state: MessagesState) -> dict[str, Any]:
        return {"messages": [await chat.ainvoke([SystemMessage(PROMPTS[name]), *state["messages"]])]}

    graph = StateGraph(MessagesState)
    for name in LENSES:
        graph.add_node(name, partial(answer, name, model(job, name))).add_edge(START, name).add_edge(name, END)
    return await running(job, graph, QUESTION)


async def workflow(job: Job) -> list[Run]:
    chat = model(job, "Hugin")

    async def answer(inputs: int, state: MessagesState) -> dict[str, Any]:
        request, *answers = state["messages"]
        seen = answers[len(answers) - inputs :]
        return {"messages": [await chat.ainvoke([SystemMessage(PROMPTS["Hugin"]), request, *seen, HumanMessage(TASK)])]}

    graph = StateGraph(MessagesState)
    for before, layer in zip([[], *LAYERS], LAYERS):
        for step in layer:
            graph.add_node(step, partial(answer, len(before))).add_edge(before or START, step)
    return await running(job, graph.add_edge(LAYERS[-1][0], END), REQUEST)
