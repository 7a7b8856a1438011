"""A scripted judge, which answers from the request that it is sent."""

import json

from inspect_ai.model import ModelOutput, ModelUsage, get_model


def scripted(*replies, seen=None, name="judge"):
    """Each reply is text, JSON, an error or a function of the request. The last is repeated."""
    seen = [] if seen is None else seen

    def answer(messages, tools, choice, config):
        reply = replies[min(len(seen), len(replies) - 1)]
        seen.append((messages, tools, config))
        if isinstance(reply, Exception):
            raise reply
        reply = reply(messages[1].text) if callable(reply) else reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        output = ModelOutput.from_content("mockllm", text)
        output.usage = ModelUsage(input_tokens=100, output_tokens=10, total_tokens=110)
        return output

    return get_model(f"mockllm/{name}", custom_outputs=answer, memoize=False)


def section(prompt, title):
    found = f"\n\n{prompt}".partition(f"\n\n# {title}\n")[2].partition("\n\n")[0]
    return [json.loads(line) for line in found.splitlines()]


def agreeing(**more):
    """A reply that finds nothing wrong, but for `more`."""

    def reply(prompt):
        ends = [
            {"id": end["id"], "said": "", "verdict": "trivial"}
            for end in section(prompt, "Loose ends")
        ]
        return {"true": [s["id"] for s in section(prompt, "Statements")], "loose_ends": ends} | more

    return reply
