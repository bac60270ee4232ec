"""LaTeX: the words of a paper, with the values of the macros that the file itself defines.

pylatexenc and TexSoup put no macro's value in its place, and are several times slower.
"""

from citescout.documents.formats.latex.body import Body
from citescout.documents.formats.latex.macros import expanded
from citescout.documents.formats.latex.tokens import tokens_of
from citescout.documents.structure.document import Document
from citescout.documents.structure.outline import document_of
from citescout.documents.structure.rows import with_column_names


def read_latex(path: str, text: str) -> Document:
    return with_column_names(document_of(path, text, Body().blocks(expanded(tokens_of(text)))))
