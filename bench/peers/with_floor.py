"""The fewest model calls that the work needs, with nothing around them."""

import asyncio
from functools import partial

from .wire import Connection
from .work import LAYERS, LENSES, PROMPTS, QUESTION, REQUEST, TASK, Job, Run


async def call(model: Connection, name: str, text: str) -> str:
    messages = [{"role": "system", "content": PROMPTS[name]}, {"role": "user", "content": text}]
    return await model.send("POST", "/v1/chat/completions", {"model": name, "messages": messages})


async def relay(job: Job) -> list[Run]:
    async def run(model: Connection) -> str:
        await call(model, "Quill", REQUEST)
        return await call(model, "Hugin", REQUEST)

    return [partial(run, Connection(job.model_port)) for _ in range(job.at_once)]


async def conspiracy(job: Job) -> list[Run]:
    async def run(models: dict[str, Connection]) -> str:
        return " ".join(await asyncio.gather(*(call(model, name, QUESTION) for name, model in models.items())))

    return [partial(run, {name: Connection(job.model_port) for name in LENSES}) for _ in range(job.at_once)]


async def workflow(job: Job) -> list[Run]:
    async def run(models: list[Connection]) -> str:
        for layer in LAYERS:
            answers = await asyncio.gather(*(call(model, "Hugin", TASK) for model in models[: len(layer)]))
        return answers[0]

    return [partial(run, [Connection(job.model_port) for _ in max(LAYERS, key=len)]) for _ in range(job.at_once)]
