"""The functions that a decorator of Google Cloud, Firebase or Azure makes event handlers."""

import re

from orven_core import FactCollector, Framework
from orven_frameworks.python.files import iter_decorated_definitions

TRIGGER_PATTERN = re.compile(rb"@(?:functions_framework\.\w+|\w+_fn\.on_\w+|\w+\.\w+_trigger\()")


class CloudTriggers(Framework):
    name = "cloud-triggers"
    languages = ("python",)
    markers = ("@functions_framework", r"_fn\.on_", r"_trigger\(")

    def collect_facts(self, collector: FactCollector) -> None:
        for definition in iter_decorated_definitions(collector):
            if TRIGGER_PATTERN.search(collector.source, definition.start, definition.body):
                collector.add_entry_point("handler", definition)
