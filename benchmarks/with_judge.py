"""Put many reviews to a judge, and say what that cost."""

import asyncio
import sys
from statistics import mean

AT_ONCE = 16


async def judged(reviews, judge):
    from double_entry_inspect.harness.judge.asking import model_judge

    ask, slots = model_judge(judge), asyncio.Semaphore(AT_ONCE)

    async def one(review):
        async with slots:
            return await ask(review)

    opinions = await asyncio.gather(*map(one, reviews))
    if errors := [opinion.error for opinion in opinions if opinion.error]:
        sys.exit(f"The judge failed on {len(errors)} of {len(opinions)} runs: {errors[0]}")
    costs = ("requests", "input_tokens", "output_tokens", "malformed")
    print(
        "For each run:", *(f"{key} {mean(getattr(o, key) for o in opinions):.2f}" for key in costs)
    )
    return [review.with_opinion(opinion) for review, opinion in zip(reviews, opinions, strict=True)]
