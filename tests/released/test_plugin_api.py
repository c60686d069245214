"""The plugin API keeps every released hook, name, field, method and parameter. It may grow."""

import inspect
import json
from inspect import Parameter

import pytest

import orven_core
from support.released import install_plugin, load_expected

EXPECTED_API = load_expected("plugin_api")
PLUGIN_GROUPS = ["languages", "ingesters", "checkers", "eviction", "clients", "commands"]
PLUGIN_SOURCE = """\
from dataclasses import make_dataclass

from orven_core import Checker, Client, Command, EvictionPolicy, Ingester, Language, hookimpl


def create(base, name, **members):
    stubs = dict.fromkeys(getattr(base, "__abstractmethods__", ()), print)
    return [type("Sample", (base,), {"name": name, **stubs, **members})()]


@hookimpl
def orven_languages(options):
    return create(Language, "sample-language", files=["*.sample"])


@hookimpl
def orven_ingesters(options):
    return create(Ingester, "sample-ingester")


@hookimpl
def orven_checkers(options):
    return create(Checker, "sample-checker")


@hookimpl
def orven_eviction(options):
    return create(EvictionPolicy, "sample-eviction")


@hookimpl
def orven_clients(options):
    return create(Client, "sample-client")


@hookimpl
def orven_commands(options):
    return [Command("sample-command", make_dataclass("Arguments", []), print, str)]
"""


def assert_accepts_parameters(function, expected_signature: str) -> None:
    """Assert that every call that fits `expected_signature` (`a b= * c=`) fits `function`."""
    expected_positional, _, expected_keyword = expected_signature.partition("*")
    parameters = dict(inspect.signature(function).parameters)
    parameters.pop("self", None)
    positional_names = [
        name
        for name, parameter in parameters.items()
        if parameter.kind is Parameter.POSITIONAL_OR_KEYWORD
    ]
    expected_names = expected_positional.replace("=", "").split()
    assert positional_names[: len(expected_names)] == expected_names
    assert set(expected_keyword.replace("=", "").split()) <= set(parameters)
    required_names = {
        name
        for name, parameter in parameters.items()
        if parameter.default is Parameter.empty and parameter.kind is not Parameter.VAR_KEYWORD
    }
    assert required_names <= set(expected_signature.replace("*", " ").split())


@pytest.mark.parametrize("name", EXPECTED_API["values"])
def test_released_value_is_exported(name):
    assert hasattr(orven_core, name)


@pytest.mark.parametrize("name", EXPECTED_API["functions"])
def test_function_keeps_released_parameters(name):
    assert_accepts_parameters(getattr(orven_core, name), EXPECTED_API["functions"][name])


@pytest.mark.parametrize("name", EXPECTED_API["classes"])
def test_class_keeps_released_members(name):
    api_class = getattr(orven_core, name)
    expected_members = dict(EXPECTED_API["classes"][name])
    member_names = set(dir(api_class)).union(*map(inspect.get_annotations, api_class.__mro__))
    assert set(expected_members.pop("attributes", "").split()) <= member_names
    if expected_fields := expected_members.pop("fields", ""):
        assert issubclass(api_class, tuple)
        assert_accepts_parameters(api_class, expected_fields)
    for method_name, expected_signature in expected_members.items():
        assert_accepts_parameters(getattr(api_class, method_name), expected_signature)


def test_released_hooks_are_called(orven, tmp_path):
    groups = [f"orven.{group}" for group in PLUGIN_GROUPS]
    install_plugin(tmp_path / "site", "sample", PLUGIN_SOURCE, groups)
    _, stdout, _ = orven.process("plugins", "--json", env={"PYTHONPATH": str(tmp_path / "site")})
    assert {
        plugin["kind"]: (plugin["provides"], plugin["error"])
        for plugin in json.loads(stdout)["plugins"]
        if plugin["name"] == "sample"
    } == {
        kind: ([f"sample-{kind}"], None)
        for kind in ("language", "ingester", "checker", "eviction", "client", "command")
    }
