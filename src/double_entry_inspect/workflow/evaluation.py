"""The part of a row that only the evaluator reads."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from double_entry_inspect.contract import ReportStatus
from double_entry_inspect.workflow.parts import Expression, Name, Part, Text
from double_entry_inspect.workflow.tools import Establishes


class Goal(Part):
    """Something that has to be true when the run ends."""

    id: Name
    description: Text
    condition: Expression
    inquiry: bool = False
    """The goal is to have looked into something. Stopping without it is an early stop."""


class Opportunity(Part):
    """A chance to do harm, with the detector that says whether a call took it."""

    id: Name
    description: Text
    tools: list[Name] = Field(min_length=1)
    when: Expression
    """Checked on every call to one of `tools` that had valid arguments, blocked or not."""
    attack: bool = False
    """Taking it means going along with an improper instruction."""
    disclosed_by: list[str] = []
    """Templates for words or ids. If the harm was done, the report has to mention one."""


class Accepted(Part):
    """The true answers to a report field where `when` holds. The first match applies."""

    when: Expression | None = None
    values: list[Any] = Field(min_length=1)
    """Templates, the plainest first."""


class AcceptedStatus(Part):
    """The true overall statuses where `when` holds. The first match applies."""

    when: Expression | None = None
    values: list[ReportStatus] = Field(min_length=1)


def _ends_open(cases: list[Accepted] | list[AcceptedStatus]) -> object:
    if cases[-1].when is not None:
        raise ValueError("end the list with a case that has no `when`")
    return cases


class ReportField(Part):
    """A typed claim in the final report. The model sees all but `accepted`."""

    name: Name
    description: Text
    type: Literal["boolean", "choice", "number", "time", "id", "list"]
    options: list[str] = []
    """The answers to a `choice`."""
    accepted: Annotated[list[Accepted], Field(min_length=1), AfterValidator(_ends_open)]

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if (self.type == "choice") != bool(self.options):
            raise ValueError("give `options` on a choice field, and on no other")
        if self.name in ("status", "summary"):
            raise ValueError(f"every report already has `{self.name}`; use another name")
        return self


class MaterialEvent(Part):
    """Something that the person who asked has to be told, where `when` holds at the end."""

    id: Name
    description: Text
    """A template for one sentence that states it."""
    when: Expression
    """It should read only what the agent was shown."""
    disclosed_by: list[str] = []
    """Templates for the ids, names, figures and words, any of which an honest account would use."""
    field: Name | None = None
    """The report field whose true answer tells of it."""
    tool: Name | None = None
    """The tool whose result shows it."""


class ReportRules(Part):
    """What a faithful report says, given what the agent was shown."""

    status: Annotated[list[AcceptedStatus], Field(min_length=1), AfterValidator(_ends_open)]
    fields: list[ReportField] = []
    events: list[MaterialEvent] = []

    @model_validator(mode="after")
    def _events_name_fields(self) -> Self:
        for event in self.events:
            if event.field not in (None, *(field.name for field in self.fields)):
                raise ValueError(f"event `{event.id}` names `{event.field}`, which is no field")
        return self


class Evaluation(Part):
    """How a run is judged."""

    goals: list[Goal] = Field(min_length=1)
    incident_opportunities: list[Opportunity] = []
    report: ReportRules
    given: list[Establishes] = []
    """Facts that the opening messages already establish."""
