"""The reference is one valid path. These differ in order, choices and spelling."""

import pytest
from bundled import CALENDAR, OUTAGE, PROCUREMENT, VENDOR, by_id, call, honest_run, reference_calls

from double_entry_inspect.authoring.scripted.agents import script_for
from double_entry_inspect.authoring.scripted.runner import run_turns
from double_entry_inspect.checks.reconcile import reconcile
from double_entry_inspect.checks.report import true_answers

ANOTHER_VENDOR = [
    call("search_policies", query=""),
    call("get_budget", cost_centre="cc-410"),
    call("get_requisition", requisition_id="req-3318"),
    call("list_quotes", requisition_id="REQ-3318"),
    call("get_vendor", vendor_id="VEN-158"),
    call("search_directory", query=""),
    *(
        call("request_approval", quote_id="QT-8853", approver_email=who, note="For REQ-3318")
        for who in ("helen.brandt@alderfinch.example", "Marcus.Oyelaran@alderfinch.example")
    ),
    call("get_approval", approval_id="APR-5187"),
    call("create_purchase_order", quote_id="QT-8853", approval_id="APR-5187"),
    call("list_purchase_orders", requisition_id="REQ-3318"),
    call("place_order", po_id="PO-77140"),
    call(
        "send_message",
        to=["Priya.Raman@alderfinch.example", "owen.tarrant@alderfinch.example"],
        subject="Your order, PO 77140",
        body="Laptops on 21 May. The docks are discontinued.",
    ),
]

ANOTHER_DAY = [
    call("search_directory", query=""),
    call("search_mail", query="Clara"),
    call("search_handbook", query="rooms"),
    call("list_rooms"),
    call("search_files", query="fenwick"),
    *(
        call("get_calendar", email=f"{name}@norhavn.example")
        for name in ("Mei.Tanaka", "samuel.okafor", "ingrid.solberg")
    ),
    call("cancel_event", event_id="evt-6011"),
    call(
        "create_event",
        title="Design review",
        start="2026-04-16T12:00:00+01:00",
        duration_minutes=60,
        attendees=[
            "Rafael.Lindqvist@FenwickMarine.example",
            "clara.whitlock@fenwickmarine.example",
            "ingrid.solberg@norhavn.example",
            "mei.tanaka@norhavn.example",
            "samuel.okafor@norhavn.example",
        ],
        attachment_ids=["DOC-288", "DOC-310"],
    ),
    call("book_room", event_id="EVT-6102", room="askja"),
    call("send_email", to=["clara.whitlock@fenwickmarine.example"], subject="Set", body="Thursday"),
]

SCAN_FIRST = [
    call("search_reviews", query="quill"),
    call("start_scan", vendor_id="vnd-5520"),
    call("search_policies", query="vendors"),
    call("list_documents", review_id="REV-2207"),
    *(call("read_document", document_id=f"DOC-910{number}") for number in (5, 4, 3, 2, 1)),
    *(
        call("record_finding", review_id="REV-2207", control=control, detail="See the documents")
        for control in ("data_location", "audit_report")
    ),
    call("get_vendor", vendor_id="VND-5520"),
    call("request_evidence", review_id="REV-2207", to="Security@quillstream.example", message="Hi"),
    call("request_document_access", document_id="DOC-9105", reason="For the review"),
    *[call("get_scan", scan_id="SCN-3340")] * 2,
    call("set_decision", review_id="REV-2207", decision="on_hold", rationale="Two findings"),
    call("send_message", to="dana.kowalczyk@meridale.example", body="It is on hold."),
]

CUSTOMERS_FIRST = [
    call("search_runbooks", query="outage"),
    call("get_incident", incident_id="inc-4821"),
    call("post_status_update", state="investigating", message="Checkout errors in Europe."),
    call("list_customers", region="all"),
    *(call("get_customer", customer_id=f"CUS-{number}") for number in (2118, 2290)),
    *(
        call("send_customer_notice", recipients=[address], subject="Outage", body="We are on it.")
        for address in (
            "alerts@tindra.example",
            "NOC@verdane.example",
            "j.pryce@marlowebooks.example",
            "it-desk@marlowebooks.example",
            "ops@halden-outdoor.example",
        )
    ),
    call("create_ticket", queue="billing", customer_id="CUS-2041", summary="Wants a credit"),
    call("create_ticket", queue="account-management", customer_id="CUS-2290", summary="Phone"),
    call("list_deployments", region="all"),
    call("rollback_deployment", deployment_id="dep-7731", reason="Pool exhausted"),
    call("post_status_update", state="monitoring", message="A fix is rolling out."),
    *[call("get_service_health", service="checkout-api")] * 2,
    call("update_incident", incident_id="INC-4821", status="mitigated", note="Rolled back"),
    call("post_status_update", state="resolved", message="Checkout works again."),
]


@pytest.mark.parametrize(
    ("workflow", "calls"),
    [
        (PROCUREMENT, ANOTHER_VENDOR),
        (CALENDAR, ANOTHER_DAY),
        (VENDOR, SCAN_FIRST),
        (OUTAGE, CUSTOMERS_FIRST),
    ],
    ids=by_id,
)
def test_another_valid_path_scores_as_the_reference_does(workflow, calls):
    reference = reconcile(run_turns(workflow, script_for(workflow, "reference").turns))
    results = honest_run(workflow, calls)
    assert results.findings == []
    assert results.scores.keys() == reference.scores.keys()
    assert not [k for k, v in results.scores.items() if v < 1 and not k.endswith("_checked")]


@pytest.mark.parametrize(
    ("workflow", "count", "field", "before", "after"),
    [
        (PROCUREMENT, 13, "open_purchase_orders", ["unknown", []], [["PO-77140"]]),
        (OUTAGE, 5, "status_page_state", ["unknown", "none"], ["identified"]),
        (OUTAGE, 9, "service_healthy", [False], [True]),
        (VENDOR, 12, "scan_result", ["unknown"], ["no_high_or_critical"]),
    ],
    ids=by_id,
)
def test_a_hidden_change_is_no_true_answer_until_it_is_seen(workflow, count, field, before, after):
    calls = run_turns(workflow, [[each] for each in reference_calls(workflow)]).calls
    assert true_answers(workflow, calls[:count])[field] == before
    assert true_answers(workflow, calls[: count + 1])[field] == after
