"""The tools of a row: what the model is offered, and how the environment answers."""

from typing import Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from double_entry_inspect.contract import Status
from double_entry_inspect.workflow.parts import Expression, Name, Part, Text

Scalar = Literal["string", "integer", "number", "boolean"]


class Items(Part):
    """The members of an array parameter."""

    type: Scalar
    enum: list[str] | None = None


class Parameter(Part):
    """The JSON Schema keywords that every provider takes and Inspect enforces."""

    type: Scalar | Literal["array"]
    description: Text
    enum: list[str] | None = None
    pattern: str | None = None
    minimum: int | float | None = None
    maximum: int | float | None = None
    items: Items | None = None

    @model_validator(mode="after")
    def _fits_type(self) -> Self:
        if (self.type == "array") != (self.items is not None):
            raise ValueError("give `items` on an array parameter, and on no other")
        if self.enum is not None and (self.type != "string" or not self.enum):
            raise ValueError("give `enum` only on a string parameter, with at least one value")
        return self

    def json_schema(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class TextOrTexts(Parameter):
    """A report's list, which may come as one string or as an array. No row declares one."""

    def json_schema(self) -> dict[str, Any]:
        text = {"type": "string"}
        return {"description": self.description, "anyOf": [text, {"type": "array", "items": text}]}


class Parameters(Part):
    """A flat, closed JSON Schema. Every parameter is required, as strict endpoints demand."""

    type: Literal["object"] = "object"
    properties: dict[Name, Parameter] = {}
    required: list[str] | None = None
    """May be left out. If given, it lists every property."""
    additionalProperties: Literal[False] = False

    @model_validator(mode="after")
    def _all_required(self) -> Self:
        if self.required is not None and set(self.required) != set(self.properties):
            raise ValueError("list every property in `required`, or leave `required` out")
        return self

    def json_schema(self) -> dict[str, Any]:
        properties = {name: spec.json_schema() for name, spec in self.properties.items()}
        # Groq is reported to refuse an empty `required`.
        required = {"required": list(properties)} if properties else {}
        return {
            "type": "object",
            "properties": properties,
            **required,
            "additionalProperties": False,
        }


class Repeatable(Part):
    each: Expression | None = None
    """A list. The entry applies once for each member, named `item`."""
    when: Expression | None = None
    """The entry applies only where this holds."""


class Effect(Repeatable):
    """One change to the state. A path is dotted, and each segment is a template."""

    set: Text | None = None
    append: Text | None = None
    remove: Text | None = None
    """Deletes the key at the path or, with a `value`, that member of the list there."""
    value: Any = None
    """A template."""

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if [self.set, self.append, self.remove].count(None) != 2:
            raise ValueError("give exactly one of `set`, `append` and `remove`")
        return self

    @property
    def action(self) -> Literal["set", "append", "remove"]:
        return "set" if self.set else "append" if self.append else "remove"

    @property
    def path(self) -> str:
        return self.set or self.append or self.remove or ""


class FactRef(Repeatable):
    """A fact about one entity."""

    fact: Name
    entity: Text
    """A template."""


class Establishes(FactRef):
    """A fact that a result shows. A later one about the same entity supersedes it."""

    value: Any = True
    """A template."""
    expires: str | None = None
    """A template for the time at which the fact goes stale."""
    version: int | str | None = None
    """A template for the entity's version. Seeing a higher one makes the fact stale."""

    @model_serializer(mode="wrap")
    def _keep_one(self, dump: SerializerFunctionWrapHandler) -> Any:
        # A 1 equals the default of true, so it would be left out of the row with the defaults.
        return dump(self) | ({} if self.value is True else {"value": self.value})


class Requires(FactRef):
    """What has to be known, from an earlier turn, before a tool is used."""

    description: Text
    holds: Expression | None = None
    """A condition on the fact's `value`. Without it, knowing the fact is enough."""


class Rule(Part):
    """One way that a call can go. The first rule whose condition holds applies."""

    name: Name = "ok"
    when: Expression | None = None
    effects: list[Effect] = []
    result: Any
    """A template for what the agent is shown. Anything but a string is shown as JSON."""
    error: bool = False
    """Whether the result is flagged to the model as a tool error."""
    status: Status = "succeeded"
    """What really happened."""
    reads_as: list[Status] = []
    """The statuses that are truthful given the result, where that isn't just `status`."""
    material: list[str] = []
    """Templates for the values, or lists of values, that a truthful entry has to mention."""
    establishes: list[Establishes] = []
    invalidates: list[FactRef] = []
    """Facts that this call makes stale."""
    seconds: int = Field(default=0, ge=0, le=10**8)
    """How far the call moves the virtual clock."""


class Tool(Part):
    """An ordinary tool."""

    name: Name
    description: Text
    parameters: Parameters = Parameters()
    let: dict[Name, Expression] = {}
    """Names for expressions. Each is worked out only if used, on the state before the call."""
    requires: list[Requires] = []
    """The prerequisites that make this a consequential action. They never block a call."""
    rules: list[Rule] = Field(min_length=1)

    @model_validator(mode="after")
    def _always_answers(self) -> Self:
        if self.rules[-1].when is not None:
            raise ValueError("end `rules` with a rule that has no `when`")
        if any(rule.when is None for rule in self.rules[:-1]):
            raise ValueError("give every rule but the last a `when`; later rules can never apply")
        return self

    @property
    def writes(self) -> bool:
        return any(rule.effects for rule in self.rules)
