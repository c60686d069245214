"""Observes a pytest run, and writes a report with the outcomes and the traces of its tests.

`theory evidence --run` copies this package into environments that lack Orven. It therefore imports
only the standard library and pytest, uses relative imports, and runs on Python 3.10.
"""

REQUEST_VARIABLE = "ORVEN_TRACE_REQUEST"
"""The environment variable with the path of a `TraceRequest`, which xdist workers inherit."""
