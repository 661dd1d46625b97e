"""OpenAI Agents SDK, storing nothing: a handoff, and agents run side by side with asyncio."""

import asyncio

from agents import Agent, OpenAIChatCompletionsModel, Runner
from openai import AsyncOpenAI

from .work import LENSES, PROMPTS, QUESTION, REQUEST, Job, Run


def team(job: Job) -> dict[str, Agent]:
    client = AsyncOpenAI(base_url=job.base_url, api_key="none")
    return {name: Agent(name=name, instructions=prompt, model=OpenAIChatCompletionsModel(name, client)) for name, prompt in PROMPTS.items()}


async def relay(job: Job) -> list[Run]:
    agents = team(job)
    quill = agents["Quill"].clone(handoffs=[agents[name] for name in LENSES])

    async def run() -> str:
        return str((await Runner.run(quill, REQUEST)).final_output)

    return [run] * job.at_once


async def conspiracy(job: Job) -> list[Run]:
    agents = team(job)

    async def run() -> str:
        results = await asyncio.gather(*(Runner.run(agents[name], QUESTION) for name in LENSES))
        return " ".join(result.final_output for result in results)

    return [run] * job.at_once
