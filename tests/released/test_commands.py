"""Every command's arguments and options stay as released."""

import pytest

from support.released import collect_commands, load_expected

EXPECTED_PARAMETERS = load_expected("commands")
SHARED_OPTIONS = ["-C/--root: path", "--json: flag = False"]


def format_parameter(parameter) -> str:
    """Return the spelling, type, bounds, arity and default of `parameter` on one line."""
    parameter_type = parameter.type
    if getattr(parameter, "is_flag", False):
        type_name = "flag"
    elif hasattr(parameter_type, "choices"):
        type_name = "|".join(parameter_type.choices)
    else:
        type_name = parameter_type.name
    for attribute, operator in (("min", ">="), ("max", "<=")):
        if (bound := getattr(parameter_type, attribute, None)) is not None:
            type_name += f" {operator} {bound}"
    if parameter.param_type_name == "argument":
        spelling = parameter.metavar or parameter.name
    else:
        spelling = "/".join(parameter.opts + parameter.secondary_opts)
    repetition = "..." if parameter.multiple or parameter.nargs == -1 else ""
    default = "" if parameter.default is None else f" = {parameter.default!r}"
    required = ", required" if parameter.required else ""
    return f"{spelling}: {type_name}{repetition}{default}{required}"


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(tmp_path_factory.mktemp("commands"))
        return collect_commands()


def test_command_names_match_release(commands):
    assert set(commands) == set(EXPECTED_PARAMETERS)


def test_hidden_commands_match_release(commands):
    hidden_paths = {path for path, command in commands.items() if command.hidden}
    assert hidden_paths == {"orven purge", "orven uninstall"}


@pytest.mark.parametrize("path", EXPECTED_PARAMETERS)
def test_command_parameters_match_release(path, commands):
    parameters = [format_parameter(parameter) for parameter in commands[path].params]
    assert [line for line in parameters if line in SHARED_OPTIONS] == SHARED_OPTIONS
    assert [line for line in parameters if line not in SHARED_OPTIONS] == EXPECTED_PARAMETERS[path]
