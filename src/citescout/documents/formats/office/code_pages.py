"""Python's names for the character sets that Windows numbers, and that mail labels."""

_NUMBERED = {10000: "mac_roman", 20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 936: "gbk"}
_NUMBERED |= {28590 + part: f"iso-8859-{part}" for part in range(1, 16)} | {38598: "iso-8859-8"}
_NUMBERED |= dict.fromkeys((50220, 50221, 50222), "iso2022_jp_ext") | {50225: "iso2022_kr"}
_NUMBERED |= {20932: "euc-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 52936: "hz"}
_NUMBERED |= {20936: "gbk", 51936: "gbk", 708: "iso-8859-6", 1200: "utf-16-le", 65000: "utf-7"}

_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_SUPERSETS |= {"shift_jis": "cp932", "euc-kr": "cp949", "ks_c_5601-1987": "cp949"}
_SUPERSETS |= {"iso-8859-9": "cp1254", "windows-874": "cp874", "iso-8859-8-i": "iso-8859-8"}


def labelled(label: str) -> str:
    """What mailers mean by it. Read as Latin-1, a price would lose its `€`."""
    return _SUPERSETS.get(label, label)


def code_page(number: int) -> str:
    return labelled(_NUMBERED.get(number, f"cp{number}"))
