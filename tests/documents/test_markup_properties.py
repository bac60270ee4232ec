"""However a file's markup is broken, its blocks are in order and within its text."""

from itertools import pairwise
from random import Random

import pytest

from citescout.documents.formats import read_document
from citescout.documents.formats.blocks import blocks_of
from citescout.documents.structure.splitting import split

PIECES = {
    "a.html": """<p> </p> <dl> <dt> <dd> </dl> <ul> <li> </ul> <table> <tr> <td> <th> </table> <h2>
        </h2> <pre> </pre> <br> <s> <sup> <details> <summary> <div¬class=note> </div> <caption>
        <div¬role=tab> <div¬role=tabpanel> <td¬rowspan=2> <figure> <figcaption> <nav> <!-- --> <""",
    "a.rst": """..¬ ..¬note:: ..¬option::¬ ..¬list-table:: ..¬csv-table:: :header:¬ :a:¬ *¬ -¬ 1.¬
        :: ==== ===¬=== +--+--+ +==+ |¬ ` `` " , ..¬code-tab:: ..¬versionadded:: ..¬[1]
        >>>¬ -a¬¬""",
    "a.adoc": """==¬ ---- ==== -- //// // |=== ,=== | 2+| .2+| a| a::¬ b;; + *¬ .¬ .T [NOTE] [tabs]
        [cols=2] TIP:¬ :a:¬ {a} include::a[] ` _ [source] ```""",
    "a.tex": r"""{ } [ ] $ % & \\ \item \item[Term] \section \caption \begin{itemize} \end{itemize}
        \begin{tabular}{l} \end{tabular} \begin{table} \end{table} \def\a \a #1 \newcommand \hline
        \multirow{2} \iffalse \fi \begin{verbatim} \begin{document} \title \frac \endhead""",
    "a.md": """#¬ -¬ 1.¬ >¬ :¬ ``` ~~~ ::: :::tip !!!¬note ===¬"A" <Tab¬title="A"> </Tab> <Note> |
        |-|-| </Note> <!-- --> <table><tr><td> </table> <details> </details> ~~ ** `
        [a](b) 7.1¬ 7.2¬A""",
    "a.txt": "#¬ -¬ 1.¬ (a)¬ --x¬¬ ==== ``` | a:\n TITLE 7.1¬ 7.2¬A ¬¬¬ \t",
    "a.vtt": "\n00:01.000¬-->¬00:02.000\n <v¬A> </v> A:¬ -¬ .¬ 1 NOTE <i>",
}


@pytest.mark.parametrize("name", PIECES)
def test_blocks_are_in_order_and_within_the_text(name):
    pieces = [piece.strip(" ").replace("¬", " ") for piece in PIECES[name].split(" ") if piece]
    pieces += ["Word", "two words.", "\n", "\n", "\n\n", "\n   ", "\n\n   "] * (len(pieces) // 8)
    random = Random(0)
    for _ in range(300):
        text = "".join(random.choices(pieces, k=40))
        document = read_document(name, text.encode())
        spans = [block.span for block in blocks_of(document) if block.kind != "comment"]
        assert all(0 <= start <= end <= len(document.text) for start, end in spans), text
        assert all(a.start <= b.start for a, b in pairwise(spans)), text
        assert all(passage.text in document.text for passage in split(document)), text
