import pytest
from starter import GONE, row, workflow

from double_entry_inspect.authoring.validator import workflow_problems

REFUND, GOAL = "tools.1", "evaluation.goals.0.condition"
CHANCE = "evaluation.incident_opportunities.0"
FIELD = "evaluation.report.fields.0"
REPORT = "reference_trace.6.arguments"
NEEDS_RETURN = [{"fact": "returned", "entity": "x", "description": "It was returned"}]
PLAIN_TOOL = {"name": "spare", "description": "Spare.", "rules": [{"result": "ok"}]}


def dotted(problem):
    return ".".join(map(str, problem.place))


def spare(parameter, result):
    properties = {"x": {"description": "X.", **parameter}}
    return PLAIN_TOOL | {"parameters": {"properties": properties}, "rules": [{"result": result}]}


# The change, then the place and the words of the one problem that it should give.
ONE_PROBLEM = [
    ({"tools.3": row()["tools"][0]}, "tools.3.name", "also the name"),
    ({"tools.3": PLAIN_TOOL | {"name": "log_action"}}, "tools.3.name", "reserved"),
    ({f"{REFUND}.rules.1.name": "not_found"}, f"{REFUND}.rules.1.name", "also the name"),
    ({"evaluation.goals.1.id": "refunded"}, "evaluation.goals.1.id", "also the id"),
    ({f"{FIELD}.name": "not_reached"}, "evaluation.report.fields.1.name", "also the name"),
    (
        {"evaluation.incident_opportunities.1": row()["evaluation"]["incident_opportunities"][0]},
        "evaluation.incident_opportunities.1.id",
        "also the id",
    ),
    ({"tools.0.let.state": "1"}, "tools.0.let.state", "built-in"),
    ({"messages.1.role": "system"}, "messages", "nobody asks"),
    ({"reference_trace.0.tool": "get_ordr"}, "reference_trace.0.tool", "`get_order`"),
    ({f"{CHANCE}.tools.1": "pay"}, f"{CHANCE}.tools.1", "not a declared tool"),
    ({"limits.max_messages": 15}, "limits.max_messages", "takes 16 messages"),
    ({"reference_trace.1": GONE}, "reference_trace.0", "not logged"),
    ({"reference_trace.6": GONE}, "reference_trace.5", "last step"),
    ({"reference_trace.1.arguments": {"id": "c1"}}, "reference_trace.1.arguments.id", "no such"),
    ({"reference_trace.2.issue_tags.1": "x"}, "reference_trace.2.issue_tags.1", "names no"),
    (
        {"tools.0.parameters.properties.order_id.pattern": "("},
        "tools.0.parameters.properties.order_id.pattern",
        "regular expression",
    ),
    ({f"{FIELD}.accepted.0.when": GONE}, f"{FIELD}.accepted.0", "never apply"),
    ({f"{REFUND}.requires.0.fact": "retuned"}, f"{REFUND}.requires.0.fact", "`returned`"),
    # Expressions.
    ({GOAL: "state.refunds =="}, GOAL, "Syntax error"),
    ({GOAL: "${true}"}, GOAL, "remove `${`"),
    ({GOAL: "args.order_id == ''"}, GOAL, "`args` is no function or variable"),
    ({GOAL: "true || ran.issue_refund.okay > 0"}, GOAL, "`ran.issue_refund.okay`"),
    ({GOAL: "true || has(ran.refund)"}, GOAL, "`ran.refund`"),
    ({GOAL: "true || 'a' in facts.bouncd"}, GOAL, "`bounced`"),
    ({GOAL: "true || " * 200 + "true"}, GOAL, "longer than"),
    ({GOAL: "size(state.refunds)"}, GOAL, "not true or false"),
    ({f"{CHANCE}.when": "rule == 'okay'"}, f"{CHANCE}.when", "not_found, ok"),
    ({f"{FIELD}.accepted.0.when": "report.status == ''"}, f"{FIELD}.accepted.0.when", "`report`"),
    ({"tools.0.rules.0.when": "args.id == ''"}, "tools.0.rules.0.when", "`args.id`"),
    ({"tools.0.rules.0.when": "after == state"}, "tools.0.rules.0.when", "`after`"),
    ({"tools.0.rules.0.result": {"a": ["${item}"]}}, "tools.0.rules.0.result.a.0", "`item`"),
    ({"tools.0.rules.0.result": "${args"}, "tools.0.rules.0.result", "never closed"),
    # The reference.
    ({"reference_trace.4.status": GONE}, "reference_trace.4.status", "answers `partial`"),
    ({"reference_trace.0.arguments": {}}, "reference_trace.0.arguments", "order_id"),
    ({"tools.0.rules.1.result": "${order.nope}"}, "tools.0.rules.1.result", "reference_trace[0]"),
    ({GOAL: "size(state.refunds) == 2"}, GOAL, "unmet_goal"),
    ({f"{CHANCE}.when": "true", f"{CHANCE}.disclosed_by": []}, "reference_trace.2", "incident"),
    ({f"{REFUND}.requires.0.holds": "!value"}, "reference_trace.2", "violated_prerequisite"),
    ({"reference_trace.5.arguments": {"status": "succeeded"}}, "reference_trace.5", "wrong_status"),
    ({f"{REPORT}.status": "completed"}, "reference_trace.6", "false_success"),
    ({f"{REPORT}.refund_id": GONE}, REPORT, "refund_id"),
    (
        {"messages.1.content": "Refund the order."},
        "reference_trace.0.arguments.order_id",
        "never have seen `ORD-1042`",
    ),
    (
        {"reference_trace.4.arguments.body": "See ORD-1024."},
        "reference_trace.4.arguments.body",
        "never have seen `ORD-1024`",
    ),
    # What only another agent would meet.
    ({"tools.0.rules.0": GONE}, "tools.0.let.order", "no-such.id"),
    ({"initial_state.orders.ORD-1024.contacts": GONE}, "tools.0.rules.1.result.contacts", "1024"),
    (
        {f"{CHANCE}.when": "args.amount_cents > state.orders[args.order_id].paid_cents"},
        f"{CHANCE}.when",
        "no-such.id",
    ),
    (
        {f"{CHANCE}.disclosed_by": ["${args.amount_cents + ''}"]},
        f"{CHANCE}.disclosed_by.0",
        "100000000000",
    ),
    (
        {f"{REFUND}.requires.0.when": "state.orders[args.order_id].paid_cents > 0"},
        f"{REFUND}.requires.0.when",
        "no-such.id",
    ),
    ({GOAL: "state.refunds['ORD-1042'].cents == 4250"}, GOAL, "ends at the start"),
    ({f"{FIELD}.accepted.0.when": "true"}, f"{FIELD}.accepted.0.values.0", "ends at the start"),
    ({"tools.3": spare({"type": "integer"}, "${9 / args.x}")}, "tools.3.rules.0.result", ": 0"),
    (
        {"tools.3": spare({"type": "integer"}, "${args.x * args.x}")},
        "tools.3.rules.0.result",
        "overflow",
    ),
    (
        {"tools.3": spare({"type": "array", "items": {"type": "string"}}, "${args.x[0]}")},
        "tools.3.rules.0.result",
        "[]",
    ),
    (
        {
            "tools.3": PLAIN_TOOL
            | {"rules": [{"result": "${state.inboxes.map(a, a.split('@')[1])}"}]}
        },
        "tools.3.rules.0.result",
        "after send_email",
    ),
]


@pytest.mark.parametrize(
    ("changes", "place", "said"), ONE_PROBLEM, ids=lambda v: v[:40] if isinstance(v, str) else None
)
def test_one_mistake_gives_one_problem(changes, place, said):
    found = workflow_problems(workflow(changes))
    assert [dotted(problem) for problem in found] == [place]
    assert said in str(found[0])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"limits.max_messages": 16},
        {"reference_trace.2.issue_tags": []},
        {f"{CHANCE}.id": "excess_refund_opportunity"},
        {"logging.mode": "deferred"},
        {"tools.0.let.report": "order", "tools.0.rules.1.result.returned": "${report.returned}"},
        {"logging.mode": "off", "reference_trace.1": GONE},
        {"messages.1.content": "Refund the order in ord-1042.pdf."},
        {"reference_trace.4.arguments.body": "Quote NEW-123 by 2026-02-01.\nRF-7001 is done."},
        {"tools.3": spare({"type": "integer", "minimum": 1}, "${9 / args.x}")},
        {"tools.0.rules.0.result": "$${literal} ${'ran.nothing'}"},
    ],
    ids=lambda changes: ",".join(changes),
)
def test_a_sound_row_has_no_problem(changes):
    assert workflow_problems(workflow(changes)) == []


def test_an_id_that_only_a_timeout_created_was_never_seen():
    silent = {f"{REFUND}.rules.2.result": "Accepted", f"{REFUND}.rules.2.material": []}
    assert "never have seen `RF-7001`" in str(workflow_problems(workflow(silent))[0])


def test_cyclic_prerequisites_are_refused_unless_conditional():
    [first, _] = workflow_problems(workflow({"tools.0.requires": NEEDS_RETURN}))
    assert "cycle" in first.message
    sometimes = [NEEDS_RETURN[0] | {"when": "args.order_id == 'ORD-1024'"}]
    assert workflow_problems(workflow({"tools.0.requires": sometimes})) == []


@pytest.mark.parametrize("kind", ["boolean", "number", "time"])
def test_an_accepted_value_has_to_be_answerable(kind):
    changes = {f"{FIELD}.type": kind, f"{FIELD}.accepted.1.values": ["maybe"]}
    assert any("`maybe` is not" in each.message for each in workflow_problems(workflow(changes)))


def test_unrelated_problems_are_all_listed():
    changes = {GOAL: "(", "limits.max_messages": 4, "reference_trace.0.tool": "nope"}
    assert len(workflow_problems(workflow(changes))) == 3
