"""Equations on one line, from Office's OMML and from MathML: a half is `1/2`, and never `12`."""

import re
from xml.etree.ElementTree import Element

_SIMPLE = re.compile(r"[\w.,]+|\([^()]*\)|.?")
_INVISIBLE = re.compile("[\u2061-\u2064]")
_OMML_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": " _{sub}^{sup} {e}",
    "func": "{fName} {e}",
    "limLow": "{e}_{lim} ",
    "limUpp": "{e}^{lim} ",
}
_MATHML_FORMS = {
    "mfrac": "{0}/{1}",
    "msup": "{0}^{1}",
    "mover": "{0}^{1}",
    "msub": "{0}_{1}",
    "munder": "{0}_{1} ",
    "msubsup": "{0}_{1}^{2}",
    "munderover": "{0}_{1}^{2} ",
    "mroot": "{0}^(1/{1})",
}


def from_omml(element: Element) -> str:
    tag = _name(element)
    if tag == "t":
        return element.text or ""
    if tag.endswith("Pr") or tag == "del":
        return ""
    children = [(_name(child), from_omml(child)) for child in element]
    parts = {name: _grouped(text) for name, text in children}
    if tag == "f" and _setting(element, "type", "bar") == "noBar":  # a stack, as in "5 choose 2"
        return f"{parts.get('num', '')}; {parts.get('den', '')}"
    if form := _OMML_FORMS.get(tag):
        return form.format_map(dict.fromkeys(re.findall(r"{(\w+)}", form), "") | parts)
    if tag == "rad":
        base = parts.get("e", "")
        return f"{base}^(1/{parts['deg']})" if parts.get("deg") else f"√{base}"
    if tag == "nary":
        limits = "".join(s + parts[n] for s, n in (("_", "sub"), ("^", "sup")) if parts.get(n))
        return f"{_setting(element, 'chr', '∫')}{limits} {parts.get('e', '')}"
    if tag == "d":
        inner = _setting(element, "sepChr", "|").join(t for name, t in children if name == "e")
        return _setting(element, "begChr", "(") + inner + _setting(element, "endChr", ")")
    if tag in ("acc", "bar"):
        return parts.get("e", "") + _setting(element, "chr", "\u0302" if tag == "acc" else "\u0305")
    between = {"m": "; ", "eqArr": "; ", "oMathPara": "; ", "mr": ", "}.get(tag, "")
    return _joined([text for _, text in children], between)


def from_mathml(element: Element) -> str:
    tag = _name(element)
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    if not len(element):
        text = _INVISIBLE.sub("", element.text or "")
        return " " if tag == "mspace" else text if tag == "mtext" else text.strip()
    parts = [from_mathml(child) for child in element]
    if tag == "mfrac" and re.fullmatch(r"[0.]+[a-z%]*", element.get("linethickness", "")):
        return _joined(parts, "; ")
    if form := _MATHML_FORMS.get(tag):
        return form.format(*map(_grouped, parts), "", "")
    if tag == "msqrt":
        return f"√{_grouped(_joined(parts))}"
    if tag == "mfenced":
        return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
    return _joined(parts, {"mtable": "; ", "mtr": ", "}.get(tag, ""))


def _joined(parts: list[str], between: str = "") -> str:
    """A fraction or a power keeps its distance: 1½ is not 11/2, nor is x²y x^2y."""
    text, was_compound = "", False
    for part in filter(None, parts):
        is_compound = bool(re.search(r".[/^_]", part))
        touches = text[-1:].isalnum() and part[0].isalnum()
        apart = touches and (was_compound or (is_compound and part[0].isdigit()))
        text += (between or " " * apart) * bool(text) + part
        was_compound = is_compound
    return text


def _grouped(text: str) -> str:
    text = text.strip()
    is_product = re.search(r"\d[^\W\d]", text)  # 1/2a could be read either way
    return text if _SIMPLE.fullmatch(text) and not is_product else f"({text})"


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"{{*}}{_name(element)}Pr/{{*}}{name}")
    return default if found is None else next(iter(found.attrib.values()), "")


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]
