"""Small files of several formats, built here so that what they hold can be read here."""

import json
import struct
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile


def pdf(*pages, bookmarks=(), locked=False):
    """Each page is a list of lines, and each bookmark a title and a page index."""
    first_mark = 5 + 2 * len(pages)
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines 4 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</First {first_mark} 0 R>>" if bookmarks else "<<>>",
    ]
    for n, lines in enumerate(pages):
        ink = "BT /F 12 Tf 14 TL 72 720 Td " + "".join(f"({line})'" for line in lines) + " ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {6 + 2 * n} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>"
        )
        objects.append(f"<</Length {len(ink)}>>stream\n{ink}\nendstream")
    for n, (title, page) in enumerate(bookmarks, 1):
        following = f"/Next {first_mark + n} 0 R" * (n < len(bookmarks))
        objects.append(f"<</Title({title})/Parent 4 0 R/Dest[{5 + 2 * page} 0 R/Fit]{following}>>")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<33><33>]"
    trailer = f"trailer<</Root 1 0 R/Size {len(objects) + 1}{lock * locked}>>"
    return f"{body}{table}{trailer}\nstartxref\n{len(body)}\n%%EOF".encode()


def paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def docx(*blocks):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    xml = f'<w:document xmlns:w="{namespace}"><w:body>{"".join(blocks)}</w:body></w:document>'
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", xml)
    return file.getvalue()


def cell(kind, source, *outputs):
    return {"cell_type": kind, "source": source.splitlines(keepends=True), "outputs": outputs}


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}})


def word(body, **parts):
    """A DOCX with these other parts, such as `styles` and `numbering`, given as their children."""
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("w", "m", "w14", "mc"))
    parts = {"document": f"<w:body>{body}</w:body>", **parts}
    return zipped(
        {f"word/{name}.xml": f"<w:{name} {spaces}>{xml}</w:{name}>" for name, xml in parts.items()}
    )


def zipped(parts):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def form(ink, *annotations, has_fields=True):
    """A one-page PDF of these drawing commands and annotations."""
    names = " ".join(f"{6 + n} 0 R" for n in range(len(annotations)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{f'/AcroForm<</Fields[{names}]>>' * has_fields}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Annots[{names}]"
        "/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(ink)}>>stream\n{ink}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        *(f"<</Type/Annot/F 4{annotation}>>" for annotation in annotations),
    ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def compound_file(streams):
    """The container of an Outlook message. Each stream takes the 4,096 bytes of a large one."""
    free, end, entries, data = 0xFFFFFFFF, 0xFFFFFFFE, [], b""
    table = [0xFFFFFFFD, 2, end]  # this table's own sector, and the directory's two
    for number, (name, content) in enumerate([("Root Entry", b""), *streams.items()]):
        title, start = f"{name}\0".encode("utf-16-le"), len(table) if number else end
        following = number + 1 if 0 < number < len(streams) else free
        links = free, following, free if number else 1
        kind = 2 if number else 5
        entries.append(
            struct.pack(
                "<64sHBB3I36xIQ", title, len(title), kind, 1, *links, start, 4096 * bool(number)
            )
        )
        if number:
            table += [*range(start + 1, start + 8), end]
            data += content.ljust(4096, b"\0")
    head = struct.pack(
        "<8s16x5H6x9I",
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        62,
        3,
        0xFFFE,
        9,
        6,
        0,
        1,
        1,
        0,
        4096,
        end,
        0,
        end,
        0,
    )
    sectors = [head + bytes(4), struct.pack(f"<{len(table)}I", *table)]
    return (
        b"".join(s.ljust(512, b"\xff") for s in sectors)
        + b"".join(entries).ljust(1024, b"\0")
        + data
    )
