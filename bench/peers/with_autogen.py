"""AutoGen AgentChat, storing nothing: a Swarm with handoffs, and agents run side by side.

Its agents keep their history, so each caller has its own and resets them after a run.
"""

import asyncio
from functools import partial

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import SourceMatchTermination
from autogen_agentchat.teams import Swarm
from autogen_core import CancellationToken
from autogen_core.models import ModelInfo
from autogen_ext.models.openai import OpenAIChatCompletionClient

from .work import LENSES, PROMPTS, QUESTION, REQUEST, Job, Run

Models = dict[str, OpenAIChatCompletionClient]


def models(job: Job) -> Models:
    info = ModelInfo(vision=False, function_calling=True, json_output=False, structured_output=False, family="unknown")
    return {name: OpenAIChatCompletionClient(model=name, base_url=job.base_url, api_key="none", model_info=info) for name in PROMPTS}


def lenses(clients: Models) -> list[AssistantAgent]:
    return [AssistantAgent(name, clients[name], system_message=PROMPTS[name]) for name in LENSES]


async def relay(job: Job) -> list[Run]:
    clients = models(job)

    def swarm() -> Swarm:
        quill = AssistantAgent("Quill", clients["Quill"], system_message=PROMPTS["Quill"], handoffs=list(LENSES))
        return Swarm([quill, *lenses(clients)], termination_condition=SourceMatchTermination(list(LENSES)))

    async def run(team: Swarm) -> str:
        result = await team.run(task=REQUEST)
        await team.reset()
        return str(result.messages[-1].to_text())

    return [partial(run, swarm()) for _ in range(job.at_once)]


async def conspiracy(job: Job) -> list[Run]:
    clients = models(job)

    async def ask(agent: AssistantAgent) -> str:
        result = await agent.run(task=QUESTION)
        await agent.on_reset(CancellationToken())
        return str(result.messages[-1].to_text())

    async def run(agents: list[AssistantAgent]) -> str:
        return " ".join(await asyncio.gather(*map(ask, agents)))

    return [partial(run, lenses(clients)) for _ in range(job.at_once)]
