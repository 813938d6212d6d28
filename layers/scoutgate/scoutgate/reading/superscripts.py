"""Puts a caret before raised numbers in a document's source. anydoc drops the raising, so 10^6 would read 106."""

import re

_NUMBER = rb"(?=(?:[-+]|\xe2\x88\x92|\xe2\x80\x93)?\d|(?:-|\xe2\x88\x92)<)"
# Each pattern ends where the raised text begins.
_RAISED_IN_XML = {
    # Word and Excel.
    b'"superscript"': rb'vertAlign (?:w:)?val="superscript" ?/>(?:<[^<>]*+>){0,12}?<(?:w:)?t(?: [^<>]*+)?>',
    # PowerPoint.
    b' baseline="': rb'<a:rPr [^<>]*?baseline="[1-9][^<>]*+>(?:<[^<>]*+>){0,24}?<a:t>',
    # EPUB.
    b"<sup": rb"<sup(?: [^<>]*+)?>",
}
# OpenDocument raises text through a named style.
_RAISING_STYLE = re.compile(
    rb'<style:style [^<>]*?style:name="([^"]++)"[^<>]*+>\s*+'
    rb'<style:text-properties [^<>]*?style:text-position="(?:super|[1-9])'
)
_SPAN = re.compile(rb'<text:span text:style-name="([^"]++)">' + _NUMBER)
_RAISED_IN_RTF = re.compile(rb"\\super(?<!\\\\super)(?![a-z])(?:\s*+\\[a-z]++-?\d*+){0,30}+\s*+(?=-?\d)")


def mark_in_xml(xml: bytes) -> bytes:
    for sign, pattern in _RAISED_IN_XML.items():
        if sign in xml:
            xml = _mark(re.compile(pattern + _NUMBER), xml)
    if b"style:text-position" in xml and (raising := set(_RAISING_STYLE.findall(xml))):
        xml = _SPAN.sub(lambda span: span[0] + b"^" * (span[1] in raising), xml)
    return xml


def mark_in_rtf(rtf: bytes) -> bytes:
    return _RAISED_IN_RTF.sub(rb"\g<0>^", rtf)


def _mark(pattern: re.Pattern[bytes], xml: bytes) -> bytes:
    last_end = -1

    def mark(found: re.Match[bytes]) -> bytes:
        nonlocal last_end
        # An editor may part one exponent into two runs, such as its sign and its digits.
        between = xml[last_end : found.start()] if 0 <= last_end > found.start() - 1000 else b"x"
        goes_on = re.fullmatch(
            rb"[^<]{1,4}</(?:\w:)?t></(?:\w:)?r>(?:<(?!/(?:\w:)?p>|/si>)[^<>]*+>)*+(?:<(?:w:)?)?", between
        )
        last_end = found.end()
        return found[0] if goes_on else found[0] + b"^"

    return pattern.sub(mark, xml)
