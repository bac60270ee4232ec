"""What the commands and environments of LaTeX and its commonest packages are for."""

import unicodedata


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


def _pairs(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return {f"\\{name}": value for name, value in zip(words[::2], words[1::2], strict=True)}


HEADINGS = {
    name: level
    for level, name in enumerate(
        _commands("title part chapter section subsection subsubsection paragraph subparagraph")
    )
} | {"\\frametitle": 6}
INCLUDES = _commands("input include subfile")
CITATIONS = _commands("cite citep citet citealp citeauthor parencite textcite autocite")
REFERENCES = _commands("ref eqref autoref cref Cref pageref nameref")
STYLES = _commands("""
    textbf textit textsl textsc textsf textrm textup textnormal emph underline text mbox fbox
    ensuremath mathbf mathrm mathit mathsf mathtt mathcal mathbb boldsymbol bm operatorname num
""")
STRUCK = _commands("sout st xout cancel deleted todo phantom")
"""Whose argument a reader doesn't take for part of the text."""
STRUCTURE = {*HEADINGS, *INCLUDES, *_commands("item bibitem caption author date")}
"""Those that begin a block."""

SETTINGS = {
    name: count
    for count, names in enumerate(
        [
            """
            noindent indent centering raggedright raggedleft maketitle tableofcontents appendix
            newpage clearpage cleardoublepage pagebreak nopagebreak linebreak smallskip medskip
            bigskip hfill vfill relax protect xspace tiny scriptsize footnotesize small normalsize
            large Large LARGE huge Huge bf it em rm sf tt sc sl bfseries itshape ttfamily rmfamily
            sffamily scshape normalfont selectfont boldmath displaystyle textstyle left right big
            Big bigg Bigg bigl bigr Bigl Bigr limits nonumber notag hline toprule midrule
            bottomrule addlinespace endhead endfirsthead endfoot endlastfoot makeatletter
            makeatother frontmatter mainmatter backmatter listoffigures listoftables printindex
            printbibliography footnotemark pause titlepage sloppy allowbreak strut qedhere onecolumn
            twocolumn FloatBarrier begingroup endgroup arraybackslash newblock nobreak unskip
            makebox makecell shortstack thead / - @ !
            """,
            """
            label index vspace hspace includegraphics usepackage documentclass bibliography
            bibliographystyle addbibresource pagestyle thispagestyle pagenumbering color textcolor
            colorbox cellcolor rowcolor cline cmidrule scalebox rotatebox raisebox parbox nocite
            captionsetup hypersetup lstset graphicspath noalign hyperlink hypertarget adjustbox
            """,
            "setlength addtolength setcounter addtocounter resizebox rule fontsize markboth",
            "addcontentsline specialrule",
        ]
    )
    for name in _commands(names)
}
"""How many arguments of each only say how things look. Any after those are text."""

ACCENTS = {
    f"\\{sign}": chr(0x300 + offset)
    for sign, offset in zip(
        "` ' ^ ~ = u . \" r H v c k grave acute hat tilde bar dot ddot".split(),  # noqa: SIM905
        (0, 1, 2, 3, 4, 6, 7, 8, 10, 11, 12, 39, 40, 0, 1, 2, 3, 4, 7, 8),
        strict=True,
    )
}
_GREEK = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
    upsilon phi chi psi omega
""".split()  # noqa: SIM905
SYMBOLS = (
    {
        f"\\{spelling}": unicodedata.lookup(
            f"GREEK {size} LETTER {name.replace('mbd', 'md')}".upper()
        )
        for name in _GREEK
        for spelling, size in [(name, "small"), (f"var{name}", "small"), (name.title(), "capital")]
    }
    | {f"\\{sign}": sign for sign in "%&$#_{}|"}
    | dict.fromkeys([*_commands(", ; : quad qquad enspace thinspace space"), "\\ ", "\\\n"], " ")
    | {name: f" {name[1:]} " for name in _commands("log ln exp sin cos tan min max lim det mod")}
    | _pairs("""
        ss ß o ø O Ø ae æ AE Æ oe œ OE Œ aa å AA Å l ł L Ł i i j j S § P ¶ dag † dagger † ddagger ‡
        pounds £ euro € texteuro € textdollar $ copyright © textregistered ® texttrademark ™
        ldots … dots … cdots … textendash – textemdash — textbackslash \\ textasciitilde ~
        textless < textgreater > textbar | textdegree ° degree ° circ ° textmu µ checkmark ✓
        cmark ✓ xmark ✗ LaTeX LaTeX TeX TeX and , times × cdot · pm ± mp ∓ div ÷
        le ≤ leq ≤ ge ≥
        geq ≥ ne ≠ neq ≠ ll ≪ gg ≫ approx ≈ sim ~ simeq ≃ equiv ≡ propto ∝ infty ∞ to → gets ←
        rightarrow → leftarrow ← Rightarrow ⇒ leftrightarrow ↔ mapsto ↦ uparrow ↑ downarrow ↓
        in ∈ notin ∉ subset ⊂ subseteq ⊆ cup ∪ cap ∩ emptyset ∅ forall ∀ exists ∃ neg ¬ land ∧
        lor ∨ sum ∑ prod ∏ int ∫ partial ∂ nabla ∇ langle ⟨ rangle ⟩ mid | ell ℓ ast *
        star ⋆ bullet • prime ′ top ⊤ iff ⇔ slash /
    """)
)
UNITS = _pairs("""
    nano n micro µ milli m centi c kilo k mega M giga G tera T metre m meter m gram g kilogram kg
    second s minute min hour h day d litre L liter L mole mol kelvin K celsius °C degreeCelsius °C
    hertz Hz newton N pascal Pa joule J watt W volt V ampere A ohm Ω byte B bit bit percent % per /
    squared ^2 cubed ^3
""")
"""As siunitx names them."""

TABLES = {"tabular": 1, "longtable": 1, "tblr": 1, "tabular*": 2, "tabularx": 2, "tabulary": 2}
FLOATS = {"table": 0, "figure": 0, "sidewaystable": 0, "listing": 0, "algorithm": 0}
FLOATS |= {"subtable": 1, "subfigure": 1, "minipage": 1, "wraptable": 2, "wrapfigure": 2}
LAYOUTS = {"multicols": 1, "adjustbox": 1, "column": 1, "spacing": 1, "thebibliography": 1}
"""These three give the number of arguments that each takes."""
EQUATIONS = ("equation", "align", "gather", "multline", "eqnarray", "displaymath", "math")
DRAWINGS = ("tikzpicture", "picture", "pspicture", "filecontents")
STATEMENTS = (
    "theorem",
    "lemma",
    "corollary",
    "proposition",
    "definition",
    "remark",
    "example",
    "proof",
)
