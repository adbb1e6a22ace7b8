"""BibTeX from the citations that models and datasets declare. No field is added to what they say.

A citation of the form "Authors. Title. Source. doi:..." is split into fields. Any other is kept
whole, as a note.
"""

import re

from cdabench.reports.labels import UniqueNames
from cdabench.reports.latex import escape_latex
from cdabench.text import cell

_SURNAME = r"(?:(?:van|von|de|der) )*[^\W\d_a-z][\w'-]+(?: [A-Z]{1,3})?"
_PAPER = re.compile(
    rf"(?:As run by )?(?P<authors>{_SURNAME}(?:, {_SURNAME})*)(?P<more> et al)?\. "
    r"(?P<title>.{10,}?)\. (?P<source>.+?)(?:\. (?P<rest>.+)|\.?)"
)
_JOURNAL = re.compile(
    r"(?P<journal>[^\d,]+?) (?P<volume>\d+)(?:\((?P<number>\w+)\))?(?::(?P<pages>[\w-]+))?"
)
_YEAR = re.compile(r"(?:(?P<source>.+), )?(?P<year>(?:19|20)\d\d)")
_DOI = re.compile(r"doi:(10\.\d+/[\w./():-]*[\w)])(?:\.? |\.?$)")
_REMARK = re.compile(r"(?:; we|(?<=\.) We) [^.]*")
"""A remark in the first person, which in a bibliography would be read as the paper's authors'."""


class Bibliography:
    """The works that a text cites, in order. ``cited`` holds the key of each citation."""

    def __init__(self) -> None:
        self.cited: dict[str, str] = {}
        self._keys = UniqueNames()

    def cite(self, name: str, citation: str) -> str:
        """Return a name as LaTeX, followed by its citation if it has one."""
        if not citation.strip():
            return escape_latex(name)
        if citation not in self.cited:
            self.cited[citation] = self._keys.new("cdabench", name)
        return rf"{escape_latex(name)}~\cite{{{self.cited[citation]}}}"

    def bibtex(self) -> str:
        """Return an entry for each work that was cited."""
        return "\n".join(_entry(key, citation) for citation, key in self.cited.items())


def bibtex_fields(citation: str) -> dict[str, str]:
    """Split a citation into BibTeX's fields, as plain text."""
    text = _REMARK.sub("", cell(citation).strip()).replace("..", ".")
    fields = {}
    if doi := _DOI.search(text):
        fields["doi"] = doi[1]
    paper = _PAPER.fullmatch(_DOI.sub("", text, count=1).strip())
    if paper is None:
        return {"note": text, **fields}
    authors = paper["authors"].split(", ") + (["others"] if paper["more"] else [])
    fields |= {"author": " and ".join(authors), "title": paper["title"]}
    source = paper["source"]
    if dated := _YEAR.fullmatch(source):
        source = dated["source"] or ""
        fields["year"] = dated["year"]
    if journal := _JOURNAL.fullmatch(source):
        fields |= journal.groupdict("")
    else:
        fields["howpublished"] = source
    fields["note"] = paper["rest"] or ""
    return {name: value for name, value in fields.items() if value}


def _entry(key: str, citation: str) -> str:
    fields = bibtex_fields(citation)
    lines = [f"  {name} = {{{_value(name, text)}}},\n" for name, text in fields.items()]
    return f"@{'article' if 'journal' in fields else 'misc'}{{{key},\n{''.join(lines)}}}\n"


def _value(name: str, text: str) -> str:
    if name == "doi":
        return text
    # BibTeX counts even escaped braces, so a lone one would swallow the next entry.
    value = escape_latex(text).replace(r"\{", r"\textbraceleft{}")
    value = value.replace(r"\}", r"\textbraceright{}")
    if name == "author":
        names = value.split(" and ")
        return " and ".join(x if x == "others" else f"{{{x}}}" for x in names)
    # Styles change the case of what is not in braces.
    return f"{{{value}}}" if name in ("title", "note") else value
