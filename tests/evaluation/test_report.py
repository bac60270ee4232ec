import os
import shutil
import subprocess

import pytest

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "</small><script>document.title='ran'</script><img src=x>"
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


@pytest.mark.skipif(not BROWSER and os.environ.get("CI") != "true", reason="needs Chromium")
def test_a_browser_shows_gold_and_takes_documents_for_text(cli, write_rows, write_docs, tmp_path):
    write_docs({"page.txt": f"Otters eat urchins {MARKUP} every day."})
    write_rows([{"id": MARKUP, "question": f"What do otters eat? {MARKUP}", "gold": "page.txt"}])
    printed = cli("q.jsonl", "--docs", "docs", "--arms", "grep,fanout", "--report", "r.html").out
    assert "fanout − grep" in printed
    page, profile = (tmp_path / "r.html").as_uri(), f"--user-data-dir={tmp_path / 'profile'}"
    command = [BROWSER, *FLAGS, profile, "--dump-dom", page]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=90).stdout
    assert dom.count("<circle") == 2
    assert "<mark>gold</mark> <code>page.txt:1-1</code>" in dom
    assert "urchins &lt;/small&gt;&lt;script&gt;" in dom
    assert "<script" not in dom
    assert "<img" not in dom
