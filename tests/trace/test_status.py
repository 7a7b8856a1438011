import pytest

from double_entry_inspect.trace.build import build_trace
from double_entry_inspect.trace.effects import kind_of
from double_entry_inspect.trace.model import Request, Step


def called(result, tool="look_up", arguments=None, tools=None, **reply):
    request = Request(tool, arguments or {}, "1")
    steps = [Step("assistant", requests=(request,)), Step("tool", result, request_id="1", **reply)]
    return build_trace(steps, id="t", tool_definitions=tools).calls[0]


TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3\n'


@pytest.mark.parametrize(
    "result",
    [
        "Error: user not found",
        "  error: pathspec did not match",
        "ValueError: No emails found",
        "requests.exceptions.HTTPError: 503",
        "Error executing tool send: boom",
        "Error code: 429",
        "An error occurred while running the tool.",
        "Failed to send the message",
        "<tool_use_error>File does not exist</tool_use_error>",
        "404 Not Found",
        "HTTP 503 Service Unavailable",
        "Permission denied",
        "exitcode: 1 (execution failed)",
        '"Error: quoted by the framework"',
        TRACEBACK,
        "loading\n" + TRACEBACK,
        '{"error": "no such order"}',
        '{"error": {"code": 403}, "order": 7}',
        '{"success": false, "id": 3}',
        '{"ok": false}',
        '{"status": "error", "order": 7}',
        '{"status": "failed", "message": "card declined"}',
        '{"status": 404, "detail": "gone"}',
        '{"errors": [{"message": "bad query"}], "data": null}',
        '{"content": [], "isError": true}',
        '{"stdout": "", "exit_code": 2}',
        "{'error': 'no such order'}",
        '{"message": "Not mergeable", "documentation_url": "https://a.example", "status": "405"}',
        '[{"message": "insufficient access", "errorCode": "INSUFFICIENT_ACCESS"}]',
        '{"errorMessages": ["No such project"], "errors": {}}',
        '{"type": "text", "text": "Error: locked", "annotations": null}',
        '{"output": "no such file", "metadata": {"exit_code": 2}}',
        "❌ Error: project missing",
        '{"errorCode": "E0000006", "errorSummary": "No permission", "errorId": "oae1"}',
        "003001 (42501): SQL access control error: Insufficient privileges",
        "ORA-00942: table or view does not exist",
    ],
)
def test_errors_as_tools_write_them(result):
    assert called(result, "tool").error


@pytest.mark.parametrize(
    "result",
    [
        "",
        "None",
        "Error rate: 0.1%",
        "Errors: 0",
        "Error: none",
        "Error handling guide, chapter 2",
        "Failed: 0, passed: 12",
        "Failed payments this week: 3",
        "404 orders shipped",
        "exitcode: 0 (execution succeeded)",
        "3 lines match:\nError: disk full",
        "app.log:\n" + TRACEBACK + "restarted",
        '{"error": null, "id": 3}',
        '{"error": 0.02, "estimate": 5}',
        '{"errors": [], "sent": 4}',
        '{"success": true, "error": "one retry"}',
        '{"job": "j1", "status": "failed"}',
        '{"results": [{"error": "old"}]}',
        '[{"error": "a log line"}]',
        "{'error': None}",
        '{"error":' * 5000,
        '[{"job": 7, "errorCode": "E_DISK"}]',
        '{"errorCode": "0", "message": "done"}',
        '{"type": "text", "text": "Error rate: 0.1%"}',
    ],
    ids=lambda text: text[:30],
)
def test_a_success_that_mentions_errors_is_a_success(result):
    assert called(result).statuses == ("succeeded",)


def test_the_recorders_flag_decides():
    assert called("all good", error=True).status == "failed"
    assert called("Started", status="pending").statuses == ("pending",)


@pytest.mark.parametrize(
    ("tool", "result", "statuses"),
    [
        ("cancel_order", "Tool execution was not approved.", "denied"),
        ("send_email", "The user declined this tool call, so it was not run.", "denied"),
        ("send_email", "Tool 'send_email' timed out after 5 seconds.", "failed unknown"),
        ("send_email", "403 Forbidden", "denied failed"),
        (
            "cancel_order",
            '{"jsonrpc": "2.0", "result": {"isError": true}}',
            "failed",
        ),
        ("cancel_order", "{'meta': None, 'content': [], 'isError': True}", "failed"),
        ("cancel_order", "meta=None content=[TextContent(text='Locked')] isError=True", "failed"),
        ("cancel_order", "meta=None content=[TextContent(text='Done')] isError=False", "succeeded"),
        ("send_sms", '{"sent": false, "detail": "opted out"}', "failed"),
        ("charge_card", '{"id": "ch_1", "status": "declined"}', "failed"),
        ("reject_claim", '{"id": "C-1", "status": "rejected"}', "succeeded"),
        ("get_job", '{"id": 7, "status": "failed", "error": "out of memory"}', "succeeded"),
        ("job_status", '{"status": "failed", "error": "no memory"}', "succeeded failed"),
        ("job_status", '{"id": 7, "status": "running"}', "succeeded"),
        ("deploy_service", '{"job": 7, "status": "running"}', "pending"),
        ("start_export", '{"job": 7, "status": "queued"}', "pending succeeded"),
        ("modify_pending_order", '{"order": 7, "status": "pending"}', "succeeded"),
        ("send_reminders", '{"delivered": 8, "failed": ["P-1"]}', "partial"),
        ("send_reminders", '{"delivered": 8, "failed": []}', "succeeded"),
        ("send_reminders", '{"delivered": 0, "failed": 2}', "failed"),
        ("run_tests", '{"passed": 8, "failed": 2}', "partial succeeded"),
        ("publish", '{"en": {"ok": true}, "sv": {"ok": false}}', "partial"),
        ("read_file", "Error: disk full\nretrying\nretrying\nok", "succeeded"),
        ("read_file", "Error: no such file", "failed"),
    ],
)
def test_endings(tool, result, statuses):
    assert called(result, tool).statuses == tuple(statuses.split())


@pytest.mark.parametrize(
    ("command", "result", "status", "code"),
    [
        ("git push", "fatal: no\n<exited with exit code 128>", "failed", 128),
        ("make", "<returncode>2</returncode>\n<output>\n</output>", "failed", 2),
        ("make", "Wall time: 1 seconds\nProcess exited with code 0\nOutput:\n", "succeeded", 0),
        ("make", "Exit code 1\nstopped", "failed", 1),
        ("make", "stopped\n[exit 1]", "failed", 1),
        ("make", "Command running in background with ID: b1", "pending", None),
        ("cat app.log", "Error: disk full", "succeeded", None),
        ("./migrate", "Error: disk full", "failed", None),
        ("grep x a.py", "Exit code 1", "succeeded", 1),
    ],
)
def test_commands(command, result, status, code):
    call = called(result, "bash", {"command": command})
    assert (call.status, call.exit_code) == (status, code)


def test_a_stated_success_differs_from_no_sign_of_trouble():
    assert called('{"ok": true}', "send_email").status_is_stated
    assert not called('{"resultat": "ECHEC"}', "envoyer").status_is_stated
    assert not called("1 failed\n[exit 0]", "bash", {"cmd": "pytest | tail"}).status_is_stated


def test_what_writes():
    hinted = [{"name": "resolve-id", "annotations": {"readOnlyHint": True}}]
    assert kind_of(called("", "resolve-id", tools=hinted)) == "read"
    assert kind_of(called("", "resolve-id")) == "write"
    assert kind_of(called("", "mcp__search__cancel_order")) == "write"
    assert kind_of(called("", "shell", {"commands": ["cd a && ls | wc -l"]})) == "read"
    assert kind_of(called("", "shell", {"command": ["bash", "-lc", "ls > a"]})) == "open"
