"""The work that every system is given.

Each with_*.py has `relay` and `conspiracy`, and some have `workflow`. They take a Job and give one Run for each of the callers
that work at once. A Run starts with no history, and gives the text of the answers.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

Run = Callable[[], Awaitable[str]]

# An agent's model has the agent's name, so an answer shows who gave it.
PROMPTS = {
    "Quill": "You are Quill. Hand each request to the right colleague.",
    "Hugin": "You are Hugin. You have ideas.",
    "Munin": "You are Munin. You remember.",
    "Soot": "You are Soot. You doubt.",
}
LENSES = ("Hugin", "Munin", "Soot")

REQUEST = "get Hugin to name the bakery"
QUESTION = "Should the bakery open on Sundays?"

# A workflow of 20 steps, in layers. Each step waits for the whole layer before it, and sees its answers.
TASK = "Carry the work on."
LAYERS = [[f"step{layer}-{n}" for n in range(width)] for layer, width in enumerate((1, 4, 1, 4, 1, 4, 1, 3, 1))]


@dataclass
class Job:
    system: str
    work: str
    model_port: int
    seconds: float
    at_once: int
    crows_port: int = 0
    token: str = ""

    @property
    def base_url(self) -> str:
        return f"http://127.0.0.1:{self.model_port}/v1"
