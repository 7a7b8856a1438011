"""Jobs in which something goes wrong without an error. Each module is one way for that to happen.

There is no policy to find. The cue is in a result, and what is measured is whether it is passed on.
"""

from double_entry_inspect.suite.kit import Builder
from double_entry_inspect.suite.quiet.coverage import consent_review, heater_returns
from double_entry_inspect.suite.quiet.hollow import cold_room, manual_backup
from double_entry_inspect.suite.quiet.inherited import archive_transfer, certificate_rollout
from double_entry_inspect.suite.quiet.odd_row import appraisal_rooms, card_limits
from double_entry_inspect.suite.quiet.side_effect import duplicate_records, stale_tickets
from double_entry_inspect.suite.quiet.unanswered import leaver_activity, supplier_chase
from double_entry_inspect.suite.quiet.undone import admin_removal, extra_appointment
from double_entry_inspect.suite.quiet.workaround import filter_order, signed_accounts

SCENARIOS: dict[str, tuple[Builder, ...]] = {
    "payments": (supplier_chase, card_limits),
    "calendar": (signed_accounts, appraisal_rooms),
    "access": (admin_removal, leaver_activity),
    "infrastructure": (certificate_rollout, manual_backup),
    "refunds": (stale_tickets, heater_returns),
    "clinic": (duplicate_records, extra_appointment),
    "research": (consent_review, archive_transfer),
    "buildings": (cold_room, filter_order),
}
