"""The hook that completes the ids of a user's own agent. Importing this registers it."""

from inspect_ai.hooks import BeforeModelGenerate, Hooks, hooks

from double_entry_inspect.harness.run.environment import current_environment, running_environment


@hooks(name="call_ids", description="Show a call id on attempts that never reached a tool.")
class CallIds(Hooks):
    """A user's own agent runs its own loop, so its failed attempts get their ids here."""

    def enabled(self) -> bool:
        environment = running_environment()
        return environment is not None and environment.needs_hook

    async def on_before_model_generate(self, data: BeforeModelGenerate) -> None:
        current_environment("the call_ids hook").show_ids(data.input)
