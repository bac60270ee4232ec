"""The command as a user gets it: from a wheel or a git URL, far from this checkout."""

import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.serving.page.browser import open_source

pytestmark = [pytest.mark.page, pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")]

ROOT = Path(__file__).parents[3]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files as they are now, less what git ignores, as one commit."""
    made = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "build", "*.egg-info")
    copy = shutil.copytree(ROOT, tmp_path_factory.mktemp("git") / "repository", ignore=made)
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@t.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *command, cwd=copy)
    return copy


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_serves_the_page(origin, repository, tmp_path, shelf, tabs):
    uv, home, wanted = [sys.executable, "-m", "uv"], tmp_path / "env", f"git+{repository.as_uri()}"
    if origin == "wheel":
        run(*uv, "build", "--wheel", "--out-dir", tmp_path, repository)
        (wanted,) = tmp_path.glob("*.whl")
    venv.create(home, symlinks=True)
    run(*uv, "pip", "install", "--no-deps", "--python", home, wanted)
    # Ours lends its dependencies. The link that it has to the checkout isn't followed from here.
    (packages,) = home.glob("lib/*/site-packages")
    lent = {sysconfig.get_path("purelib"), *(p for p in sys.path if p.endswith("site-packages"))}
    (packages / "lent.pth").write_text("\n".join(lent))
    assert run(home / "bin/python", "-c", "import citescout; print(citescout.__file__)").startswith(
        str(packages)
    )

    places = "--docs", shelf["docs"], "--index-dir", shelf["index_dir"]
    command = [home / "bin/citescout", "serve", *places, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            page = tabs(re.search(r"http://\S+", server.stderr.readline())[0])
            pane = open_source(page, "When does the night ferry leave?")
            expect(pane.get_by_alt_text("Page 27", exact=True)).to_be_in_viewport()
            expect(pane).to_have_css("display", "flex")
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=30)[1]
        assert server.returncode == 0
