"""The hook through which an attached task's agent gets its log. Importing this registers it."""

from inspect_ai.hooks import BeforeModelGenerate, Hooks, hooks

from double_entry_inspect.harness.attach.attachment import running_attachment


@hooks(name="attach", description="Offer log_action and call ids to an attached task's agent.")
class AttachHook(Hooks):
    def enabled(self) -> bool:
        return running_attachment() is not None

    async def on_before_model_generate(self, data: BeforeModelGenerate) -> None:
        if attachment := running_attachment():
            attachment.before_generate(data)
