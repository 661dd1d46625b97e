"""Prints what the official client makes of Crows. usage: openai_client.py BASE_URL TOKEN"""

import sys
from collections.abc import Callable

import openai
from openai.types.chat import ChatCompletionMessageParam

client = openai.OpenAI(base_url=sys.argv[1], api_key=sys.argv[2], max_retries=0)
chat = client.chat.completions
messages: list[ChatCompletionMessageParam] = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "A tagline?"},
]


def failure(request: Callable[[], object]) -> str:
    """Gives the provider's words where a stall has them, and otherwise the status."""
    try:
        request()
    except openai.APIError as error:
        return "no credit" if "no credit" in error.message else str(getattr(error, "status_code", error))
    return "none"


wanted = {"crow:Hugin", "nest:general", "conspiracy:general"}
print("models:", *sorted(model.id for model in client.models.list() if model.id in wanted))

choice = chat.create(model="crow:Hugin", messages=messages).choices[0]
print(f"plain: {choice.message.content} ({choice.finish_reason})")

chunks = list(chat.create(model="crow:Hugin", messages=messages, stream=True, stream_options={"include_usage": True}))
print("streamed:", "".join(part.delta.content or "" for chunk in chunks for part in chunk.choices))
print("counted:", "yes" if chunks[-1].usage and chunks[-1].usage.total_tokens > 0 else "no")

with chat.stream(model="crow:Hugin", messages=messages) as stream:
    print("assembled:", stream.get_final_completion().choices[0].message.content)

verdict = chat.create(model="conspiracy:general", messages=messages).choices[0].message.content or ""
print("conspiracy:", verdict.splitlines()[0])

print("unknown model:", failure(lambda: chat.create(model="crow:Nobody", messages=messages)))
print("wrong key:", failure(client.with_options(api_key="wrong").models.list))
print("stall:", failure(lambda: chat.create(model="crow:Broke", messages=messages)))
print("stall in a stream:", failure(lambda: list(chat.create(model="crow:Broke", messages=messages, stream=True))))
