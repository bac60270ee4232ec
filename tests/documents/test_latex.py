"""LaTeX, read into blocks."""

import pytest

from tests.support.blocks import blocks, told


def test_a_paper_has_its_headings_and_terms_and_nothing_of_its_preamble():
    page = r"""\documentclass{article}
\usepackage[utf8]{inputenc}
\renewcommand{\section}{\@startsection{section}{1}}
\title{Tides}
\begin{document}
\maketitle
\begin{abstract}In short.\end{abstract}
\section*{Method}\label{sec:method}
\begin{description}
\item[Gauge:] A float.

  It is read hourly.
\item[Buoy] Moored.
\end{description}
After.
\end{document}
Scrap."""
    assert [line.removeprefix("heading Tides > ") for line in told(blocks("a.tex", page))] == [
        "heading Abstract | In short.",
        "heading Method > term Gauge | A float.",
        "heading Method > term Gauge | It is read hourly.",
        "heading Method > term Buoy | Moored.",
        "heading Method | After.",
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("% 30 days\nIt is 5\\% % not 6\nfor 7 days.", "It is 5% for 7 days."),
        (r"\iffalse 30 \else 7 \fi days \sout{or 9}\begin{comment}or 8\end{comment}", "7 days"),
        (r"\newif\ifdraft \ifdraft 30 \fi \drafttrue \ifdraft 7 \fi days", "7 days"),
        (r"\newcommand{\n}{64}\def\m{\n{} boats}We saw \m.", "We saw 64 boats."),
        (r"\newcommand{\per}[2][day]{#2 a #1}\per{5}, \per[week]{9}", "5 a day, 9 a week"),
        (r"\newcommand{\aside}[1]{}7\aside{30} days", "7 days"),
        (r"$3.3\times10^{-8}$, $\mathbf{9.5}\pm.2$, $1\frac{1}{2}$", "3.3×10^-8, 9.5±.2, 1 1/2"),
        (r"$\sqrt{n+1}$, $\binom{5}{2}$, \textbf {so}\mbox{}", r"√(n+1), \binom{5}{2}, so"),
        (r"\SI{5}{\kilo\gram} at 20$^\circ$C, 10\textsuperscript{3}", "5 kg at 20°C, 10^3"),
        (r"Stra\ss e, caf\'e, 3--5, ``\textcolor{red}{so}''", "Straße, café, 3–5, “so”"),
        (r"50\footnote{Net.} \cite[p.~3]{ab}", "50 (Net.) (ab, p. 3)"),
        (
            r"\texttt{--a\_b} \verb|%x| \url{http://a.example/%20}",
            "`--a_b` `%x` http://a.example/%20",
        ),
    ],
)
def test_the_words_are_those_that_would_be_printed(source, text):
    assert [(block.text, block.doubt) for block in blocks("a.tex", source)] == [(text, "")]


def test_a_macro_of_another_file_stays_in_sight_and_is_a_doubt():
    first, second = blocks("a.tex", "We saw \\boats{} boats.\n\n\\foo{All} sank.")
    assert (first.text, second.text, second.doubt) == (r"We saw \boats boats.", "All sank.", "")
    assert r"\boats" in first.doubt


def test_items_code_and_includes_have_their_markers_depths_and_spans():
    page = r"""\begin{enumerate}
\item Stop \begin{enumerate}\item now\end{enumerate}
\item Go
\begin{minted}{sh}
  go % fast
\end{minted}
\end{enumerate}
\input{results}"""
    found = blocks("a.tex", page)
    assert [(b.kind, b.marker, b.depth, b.text) for b in found] == [
        ("item", "1.", 0, "Stop"),
        ("item", "(a)", 1, "now"),
        ("item", "2.", 0, "Go"),
        ("code", "sh", 1, "go % fast"),
        ("include", "", 0, r"\input{results}"),
    ]
    assert page[slice(*found[1].span)] == r"\item now"


def test_a_sample_document_within_a_chapter_hides_nothing_around_it():
    page = r"Before.\begin{example}\begin{document}Hi.\end{document}\end{example}After."
    assert [block.text for block in blocks("a.tex", page)] == ["Before.", "Hi.", "After."]


def test_macros_that_call_each_other_cannot_swell_a_file():
    page = r"\def\a{word \a\a\a\a\a\a\a\a\a}\a" + "\n\nAfter."
    *swollen, last = blocks("a.tex", page)
    assert sum(len(block.text) for block in swollen) < 100_000
    assert last.text == "After."
