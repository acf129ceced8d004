"""docker-compose.yml against the program that it runs. No container is started."""

import re
from pathlib import Path

import pytest
import typer.main
import yaml

from protlore.cli.main import app
from protlore.settings import Settings

SERVICES = yaml.safe_load((Path(__file__).parents[1] / "docker-compose.yml").read_text())[
    "services"
]
OWN = {name: service for name, service in SERVICES.items() if "build" in service}


def parsed(words):
    command, words = typer.main.get_command(app), list(words)
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    command.make_context("protlore", words)
    return command


@pytest.mark.parametrize("name", [name for name in OWN if name != "cli"])
def test_each_service_s_command_and_settings_exist(name):
    service = OWN[name]
    known = {option.envvar for option in parsed(service["command"]).params}
    known |= {f"PROTLORE_{field.upper()}" for field in Settings.model_fields}
    assert set(service["environment"]) - known == {"PGPASSWORD", "PROTLORE_LOG_FORMAT"}


def test_the_database_has_no_port_and_no_default_password():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]
    password = SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert re.fullmatch(r"\$\{POSTGRES_PASSWORD:\?.*\}", password)
