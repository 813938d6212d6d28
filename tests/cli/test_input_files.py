"""The files and variables that commands read, as people save them."""

import pytest

IMPORT = ("media", "providers", "import-env")
ENV = """# Search
export TAVILY_API_KEY="sim-key-1"  # production
DATABASE_URL=postgres://db
this line is prose
BRAVE_API_KEY = 'Bearer sim-key-2'
SHARED=sim-key-3
serper_api_key=${SHARED}
EXA_API_KEY=
"""


@pytest.fixture
def remote(cli, start_gateway):
    """Points the program at a gateway, and gives what that gateway would send each vendor as its key."""
    gateway = start_gateway()
    cli.variables |= {"SCOUTGATE_URL": gateway.url, "SCOUTGATE_API_KEY": gateway.admin_key}

    async def keys():
        configuration = gateway.gateway.configuration
        connections = (await configuration.current()).connections
        return {each.provider: (await configuration.credentials(each)).api_key for each in connections}

    return lambda: gateway.run(keys())


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_import_env_reads_a_file(cli, remote, tmp_path, encoding, newline):
    (tmp_path / ".env").write_text(ENV, encoding=encoding, newline=newline)
    cli.robot(*IMPORT, tmp_path / ".env", "--yes", LINKUP_API_KEY="sim-key-of-the-shell")
    assert remote() == {"tavily": "sim-key-1", "brave-search": "sim-key-2", "serper": "sim-key-3"}


def test_import_env_stores_the_key_alone(cli, remote):
    """Docker's --env-file passes quotes and comments on as they are."""
    variables = {
        "TAVILY_API_KEY": '"sim-key-1" # old',
        "BRAVE_API_KEY": "Bearer sim-key#2",
        "EXA_API_KEY": "x",
    }
    cli.robot(*IMPORT, "tavily_api_key", "BRAVE_API_KEY", "--yes", **variables)
    assert remote() == {"tavily": "sim-key-1", "brave-search": "sim-key#2"}


@pytest.mark.parametrize(
    ("source", "text", "words"),
    [
        ("missing.env", "", "Cannot read missing.env"),
        ("TAVILY_APIKEY", "", "Did you mean 'TAVILY_API_KEY'?"),
        ("TAVILY_API_KEY", "", "TAVILY_API_KEY is not set"),
        ("-", "DATABASE_URL=postgres://db\n", "No vendor's key"),
        ("-", 'A=1\n\nTAVILY_API_KEY="sim-key-1\n', "line 3"),
    ],
)
def test_import_env_fails_when_it_finds_nothing_where_it_was_told_to_look(cli, remote, source, text, words):
    message = cli.robot(*IMPORT, source, "--yes", stdin=text, exit=7)["message"]
    assert words in message and "sim-key" not in message
    assert remote() == {}


def test_key_add_takes_its_name_from_the_file(cli, remote):
    body = '{"name": "ci", "domainFilter": ["a.example\\n-b.a.example"]}'
    made = cli.robot("key", "add", "--from-file", "-", stdin=body)
    assert (made["name"], made["domainFilter"]) == ("ci", ["a.example", "-b.a.example"])
    assert "Name the key" in cli.robot("key", "add", exit=2)["message"]


def test_a_number_that_json_cannot_carry_is_refused(cli, remote):
    body = '{"name": "ci", "monthlyUsd": 1e999}'
    assert "not valid JSON" in cli.robot("key", "add", "--from-file", "-", stdin=body, exit=7)["message"]
    refusal = cli.robot("media", "providers", "add", "exa", "--option", "limit:=NaN", exit=2)
    assert "not followed by JSON" in refusal["message"]


def test_an_empty_option_is_removed(cli, remote):
    add = ("media", "providers", "add", "exa", "--option", "type=fast", "--option", "moderation:=true")
    assert cli.robot(*add, stdin="sim-key-1")["options"] == {"type": "fast", "moderation": True}
    assert cli.robot("media", "providers", "edit", "exa", "--option", "type=")["options"] == {
        "moderation": True
    }


def test_export_does_not_write_over_the_data(cli):
    cli.robot("key", "add", "ci")
    assert "own files" in cli.robot("export", cli.home / "scoutgate.db", exit=2)["message"]
    assert cli.robot("key", "get", "ci")["name"] == "ci"


def test_usage_takes_a_month(cli, remote):
    report = cli.robot("usage", "--month", "2024-02")
    assert (report["from"], report["to"]) == ("2024-02-01", "2024-02-29")
