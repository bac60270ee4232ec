import json

from citescout.cli.main import main


def test_status_remarks_on_an_include_until_its_file_is_there(write_docs, capsys):
    def remarks(files):
        docs = str(write_docs(files))
        main(["index", "--docs", docs])
        main(["status", "--json", "--docs", docs])
        return json.loads(capsys.readouterr().out.splitlines()[-1])["remarks"]

    missing = "includes what is not in the docs: "
    pages = {
        "mkdocs.md": '--8<-- "limits.md"\n\n--8<-- "there.md"\n',
        "sphinx.rst": ".. literalinclude:: ../outside.py\n",
        "docusaurus.mdx": "import Part from './_part.mdx';\n\n<Part />\n\n<Other />\n",
        "there.md": "Text.",
    }
    assert remarks(pages) == {
        "mkdocs.md": f"{missing}limits.md",
        "sphinx.rst": f"{missing}../outside.py",
        "docusaurus.mdx": f"{missing}./_part.mdx",
    }
    assert list(remarks({"limits.md": "Ten.", "_part.mdx": "Part."})) == ["sphinx.rst"]
