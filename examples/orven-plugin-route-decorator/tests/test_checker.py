from orven_testing import check_checker

CONDITION = "route-decorator:/admin=staff_required"
APP_SOURCE = """\
from flask import Flask

app = Flask(__name__)

@app.get("/admin/users")
@auth.staff_required(level=(1))
def list_users(): ...

@app.get("/administrators")
def list_administrators(): ...
"""
BLUEPRINT_SOURCE = """\
from flask import Blueprint

reports = Blueprint("reports", __name__, url_prefix="/admin")

@reports.get("/sales")
# @staff_required
def show_sales(): ...
"""


def test_checker_passes_conformance_suite(orven):
    orven.write("app.py", APP_SOURCE)
    check_checker(orven, CONDITION, ["."], edit=("app.py", "staff_required", "login_required"))


def test_route_in_new_file_needs_decorator(orven):
    orven.write("app.py", APP_SOURCE)
    fields = ("--kind", "invariant", "--subject", ".", "--statement", "Only staff administer.")
    orven("theory", "propose", *fields, "--check", CONDITION, "--verify")
    orven.write("reports.py", BLUEPRINT_SOURCE)
    (claim,) = orven("theory", "recall")["claims"]
    assert claim["reason"] == "GET /admin/sales (reports.py:5) lacks @staff_required"
    orven.edit("reports.py", "# @", "@")
    assert orven("theory", "recall")["claims"][0]["status"] == "active"
