"""Loading `.orven/project.toml` and `.orven/config.json`."""

import pytest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"l1TokenBudget": 1,}', "line 1"),
        ("[]", "object"),
        ('{"l1TokenBudget": "many", "daemonEnabled": 1}', "l1TokenBudget"),
        ('{"l1TokenBudget": "many", "daemonEnabled": 1}', "daemonEnabled"),
        ('{"lowWaterRatio": 0.9}', "lowWaterRatio"),
        ('{"l1Budget": 1}', "l1Budget"),
    ],
)
def test_invalid_config_is_reported_without_being_modified(orven, text, cause):
    orven.write(".orven/config.json", text)
    error = orven.error("status")
    assert error["code"] == "bad-config"
    assert error["message"].startswith(".orven/config.json")
    assert cause in error["message"]
    assert orven.read(".orven/config.json") == text


def test_config_accepts_crlf_with_bom(orven):
    orven.write(".orven/config.json", '\ufeff{\r\n"maxFileBytes": 9\r\n}\r\n')
    assert orven.project().services.config.max_file_bytes == 9


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_local_settings_override_project_settings(project_without_git, encoding):
    text = "maxFileBytes = 9\r\nl1TokenBudget = 7\r\n[pluginOptions.a]\r\nb = 1\r\n"
    project_without_git.write(".orven/project.toml", text.encode(encoding))
    project_without_git.write(".orven/config.json", '{"l1TokenBudget": 12000}')
    config = project_without_git.project().services.config
    assert (config.max_file_bytes, config.l1_token_budget) == (9, 12000)
    assert config.plugin_options == {"a": {"b": 1}}


@pytest.mark.parametrize(
    "text", ["a =", 'plugins = ["a"]', 'maxFileBytes = "9"', "pluginOptions.a.b = 2020-01-01"]
)
def test_invalid_project_settings_are_reported(project_without_git, text):
    project_without_git.write(".orven/project.toml", text)
    assert project_without_git.error("status")["message"].startswith(".orven/project.toml: ")
