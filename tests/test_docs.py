"""The manual cannot drift from the code. tests/mcp/test_offering.py does the same for the tool reference."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pursefold.settings import ENV_PREFIX, Provider, Settings
from tests.released.interfaces import commands
from tests.support.actual_export import ActualExport
from tests.support.processes import COMMAND, environment
from tests.support.server import running_server

ROOT = Path(__file__).parents[1]
FILES = (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"))
PAGES = {path.relative_to(ROOT).as_posix(): path.read_text() for path in FILES}
MANUAL = {name: text for name, text in PAGES.items() if name.startswith("docs/")}


def examples(language, pages=MANUAL):
    return [
        pytest.param(block, id=name)
        for name, text in sorted(pages.items())
        for block in re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    ]


def test_there_is_a_row_for_every_setting_and_for_no_other():
    names = Settings.model_fields.keys() - {"served_url", "providers"}
    names |= {f"providers__name__{field}" for field in Provider.model_fields}
    names.add("token")  # Read by the mcp command itself.
    rows = re.findall(r"^\| `(\w+)` \|", MANUAL["docs/reference/settings.md"], re.MULTILINE)
    assert sorted(rows) == sorted(ENV_PREFIX + name.upper() for name in names)


def test_there_is_a_row_for_every_command_with_its_options_and_for_no_other():
    rows = re.findall(
        r"^\| `(pursefold[a-z -]*[a-z]).*?` \|(.*?)\|", MANUAL["docs/reference/commands.md"], re.MULTILINE
    )
    assert {name: re.findall(r"--[\w-]+", options) for name, options in rows} == {
        name: [one.opts[0] for one in command.params if one.opts[0].startswith("-")] for name, command in commands()
    }


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    def leads_somewhere(page, path, anchor):
        target = (ROOT / page).parent.joinpath(path or Path(page).name).resolve()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor and target.exists() else []
        return (
            anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
            if anchor
            else target.exists()
        )

    pattern = re.compile(r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)')
    links = [(page, *link) for page, text in PAGES.items() for link in pattern.findall(text)]
    assert [link for link in links if not leads_somewhere(*link)] == []
    assert MANUAL.keys() - {path for page, path, _ in links if page == "README.md"} == set()


def test_every_file_that_a_page_names_is_there():
    folders = (ROOT, ROOT / "api/pursefold", ROOT / "webapp/pursefold_web")
    pattern = re.compile(r"[` ]((?:tests|bench|deploy|docs)/[\w/.-]*\w|\w+/[a-z_/]+\.(?:py|html|js|css|toml))")
    named = {path for text in PAGES.values() for path in pattern.findall(text)}
    assert named
    assert [path for path in named if not any((folder / path).exists() for folder in folders)] == []


def test_the_code_that_contributing_quotes_is_in_the_source():
    files = (*ROOT.glob("api/**/*.py"), *ROOT.glob("webapp/**/*.py"), *ROOT.glob("templates/**/*.html"))
    source = {line.strip().rstrip(",") for path in files for line in path.read_text().splitlines()}
    blocks = examples("(?:python|jinja)", {"CONTRIBUTING.md": PAGES["CONTRIBUTING.md"]})
    quoted = [line.strip().rstrip(",") for block in blocks for line in block.values[0].splitlines()]
    assert quoted
    assert [line for line in quoted if line not in source] == []


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with running_server(Settings(data_dir=tmp_path_factory.mktemp("manual"), backup_days=0)) as server:
        yield server


@pytest.fixture
def reader(installation):
    """Someone with the budget that the examples speak of."""
    home = installation.new_user().new_household()
    home.post("/categories", name="Bills", group="Living")
    return home


def run(home, folder, *command, **more):
    variables = environment(home.server.site.settings, token=home.token, base_url=home.server.url, **more)
    variables |= {"TOKEN": home.token, "BUDGET": home.id, "PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        command, cwd=folder, env=variables | {"no_proxy": "*"}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.mark.parametrize("script", examples("python"))
def test_a_python_example_runs(reader, tmp_path, script):
    assert re.fullmatch(r"-?\d+\.\d\d\n", run(reader, tmp_path, sys.executable, "-c", script))


@pytest.mark.parametrize(
    "block", [one for one in examples("sh") if re.search(r"(^| )pursefold [a-z]|^curl", one.values[0], re.MULTILINE)]
)
def test_a_shell_example_runs(reader, tmp_path, block):
    if not shutil.which("curl"):
        pytest.skip("needs curl on the PATH")
    (tmp_path / "export.zip").write_bytes(ActualExport.household().zip())
    (tmp_path / "march.csv").write_text("Date,Payee,Amount\n01/03/2026,Bakery,-4.20\n")
    block = re.sub(r"http://(127.0.0.1|localhost):8000|https://budget.example.com", reader.server.url, block)
    block = block.replace("you@example.com", reader.user.email).replace("--budget Household", "--budget Home")
    for line in filter(None, block.replace("\\\n", "").splitlines()):
        words = shlex.split(line, comments=True)
        if "serve" in words:  # It would not end. tests/cli runs it.
            dict(commands())["pursefold serve"].make_context("serve", words[words.index("serve") + 1 :])
        else:
            for download in tmp_path.glob("*.pursefold.zip"):  # Of another way to do the same.
                download.unlink()
            elsewhere = {"data_dir": tmp_path / "empty"} if "restore" in words else {}
            run(reader, tmp_path, "sh", "-c", line.replace("curl ", "curl --fail-with-body "), **elsewhere)


def json_example(holding):
    return next(json.loads(one.values[0]) for one in examples("json") if holding in one.values[0])


@pytest.mark.parametrize("block", examples("json"))
def test_a_json_example_is_json(block):
    assert isinstance(json.loads(block), dict)


def test_the_examples_of_a_rule_a_schedule_and_a_target_do_what_is_said(reader, set_time):
    set_time("2026-01-10T12:00Z")
    reader.post("/rules", **json_example("conditions"))
    assert reader.add("-60", payee="HILLTOP MKT 12")["lines"][0]["category"] == "Food"
    schedule = reader.post("/schedules", **json_example("recurrence"))
    assert schedule["next_date"] == "2027-01-29"
    reader.put("/categories/Fun/target", **json_example("by_date"))
    assert "166.67" in json.dumps(reader.get("/months/2026-01/targets"))
