"""Prompts: short scripts over the tools. One is offered only with all the tools that it calls."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import mcp_types as types

from pursefold.core.caller import Caller
from pursefold.domain.errors import InvalidInput, NotFound
from pursefold.domain.text import quoted
from pursefold.mcp.toolsets import TOOLS, is_offered

_LONGEST_ARGUMENT = 60


class Prompt(NamedTuple):
    description: str
    defaults: Mapping[str, str]
    script: str  # It names tools in backticks, and arguments in braces.

    def is_offered(self, caller: Caller) -> bool:
        names = re.findall(r"`(\w+)`", self.script)
        return all(is_offered(TOOLS[name], caller.toolset, caller.access) for name in names)


PROMPTS = {
    "monthly-review": Prompt(
        "How a month went: income, spending against the budget, what changed, and what to adjust.",
        {"month": "this month"},
        "Go over my budget for the month {month}. For that month, call `get_overview` and `budget_vs_actual`; "
        "for more detail there are `get_budget_summary`, `category_trends` and `monthly_summary`. "
        "Tell me what came in, what went out and what we saved; which "
        "categories went over and which have money to spare; the largest changes from earlier months; and how much "
        "is still uncategorized. If the month is unfinished, say so and do not compare it as though it were whole. "
        "End with at most three changes to next month's budget, with amounts. Quote the tools' figures, and change "
        "nothing.",
    ),
    "spending-check": Prompt(
        "Whether this month's spending is on track.",
        {},
        "Will this month's budget hold? Call `spending_projection` and `get_budget_summary`. In a few lines, give "
        "what is left to spend, the categories that are overspent and those heading that way. Discount a projection "
        "that rests on a bill paid once a month, such as rent. Change nothing.",
    ),
    "spending-patterns": Prompt(
        "Trends in spending and saving over several months.",
        {"months": "6"},
        "Look for patterns in my spending. Call `monthly_summary` and `category_trends` with months set to {months}. "
        "Where one month of a category stands out, call `get_transactions` to see why. Tell me where spending and "
        "the savings rate are heading, which categories drive that, and which jumps were one-offs. Leave an "
        "unfinished month out of comparisons. End with what would save the most, with amounts. Change nothing.",
    ),
}


def listed_prompts(caller: Caller) -> list[types.Prompt]:
    return [
        types.Prompt(
            name=name,
            description=prompt.description,
            arguments=[
                types.PromptArgument(name=argument, description=f"{quoted(default)} by default.", required=False)
                for argument, default in prompt.defaults.items()
            ],
        )
        for name, prompt in PROMPTS.items()
        if prompt.is_offered(caller)
    ]


def get_prompt(caller: Caller, name: str, arguments: Mapping[str, str]) -> types.GetPromptResult:
    prompt = PROMPTS.get(name)
    if prompt is None or not prompt.is_offered(caller):
        raise NotFound(
            "There is no prompt {name:q} in this connection's toolset, {toolset}.", name=name, toolset=caller.toolset
        )
    for argument, value in arguments.items():
        if argument not in prompt.defaults:
            raise InvalidInput("{name} has no argument {argument:q}.", name=name, argument=argument)
        if len(value) > _LONGEST_ARGUMENT:
            raise InvalidInput(
                "{argument}: must have at most {most} characters.",
                argument=argument,
                most=_LONGEST_ARGUMENT,
            )
    values = {argument: quoted(arguments.get(argument) or default) for argument, default in prompt.defaults.items()}
    text = types.TextContent(type="text", text=prompt.script.format(**values))
    return types.GetPromptResult(
        description=prompt.description, messages=[types.PromptMessage(role="user", content=text)]
    )
