"""CrewAI: a hierarchical crew whose manager delegates, and agents asked directly, side by side.

Its agents and tasks keep state during a run, so each caller has its own.
"""

import asyncio
from functools import partial

from crewai import LLM, Agent, Crew, Process, Task

from .work import LENSES, PROMPTS, QUESTION, REQUEST, Job, Run


def models(job: Job) -> dict[str, LLM]:
    return {name: LLM(model=name, provider="openai", base_url=job.base_url, api_key="none") for name in PROMPTS}


def agent(name: str, llms: dict[str, LLM]) -> Agent:
    return Agent(role=name, goal="Answer.", backstory=PROMPTS[name], llm=llms[name], allow_delegation=name == "Quill")


async def relay(job: Job) -> list[Run]:
    llms = models(job)

    def crew() -> Crew:
        return Crew(
            agents=[agent(name, llms) for name in LENSES],
            tasks=[Task(description=REQUEST, expected_output="A name.")],
            process=Process.hierarchical,
            manager_agent=agent("Quill", llms),
        )

    async def run(crew: Crew) -> str:
        return str(await crew.kickoff_async())

    return [partial(run, crew()) for _ in range(job.at_once)]


async def conspiracy(job: Job) -> list[Run]:
    llms = models(job)

    async def run(agents: list[Agent]) -> str:
        return " ".join(output.raw for output in await asyncio.gather(*(agent.kickoff_async(QUESTION) for agent in agents)))

    return [partial(run, [agent(name, llms) for name in LENSES]) for _ in range(job.at_once)]
