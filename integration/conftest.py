"""Tests against heavy programs. `pytest` leaves them out, and `.ci/run` runs them."""

import os

# Before any framework is imported. They talk to loopback models, and to nobody else.
os.environ |= {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OTEL_SDK_DISABLED": "true",
}
