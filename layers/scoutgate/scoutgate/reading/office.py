"""Word, Excel, PowerPoint, OpenDocument, EPUB and RTF files, converted by anydoc."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from html import unescape

import anydoc

from scoutgate.model.limits import MEGABYTE
from scoutgate.reading.document import Document, Unreadable
from scoutgate.reading.markdown import markdown_document
from scoutgate.reading.markup import without_controls
from scoutgate.reading.source import Source
from scoutgate.reading.superscripts import mark_in_rtf, mark_in_xml

# What the parts of an archive may unpack to, pictures and other media aside.
MOST_UNPACKED_BYTES = 64 * MEGABYTE
_MOST_PARTS = 20_000
_MEDIA = re.compile(
    r"(?i).*\.(?:png|jpe?g|gif|bmp|tiff?|webp|[ew]mf|wdp|mp[34]|m4[av]|mov|wav|[ot]tf|odttf|woff2?)"
)
_TEXT_PART = re.compile(r"(?i).*\.(?:xml|x?html?)")
_METADATA_PART = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")
_UNSAFE_LINK = re.compile(
    r"(?i)\[((?:[^\[\]\\\n]|\\.)*+)\]\((?:<(?:javascript|vbscript|data):[^>\n]*+>|(?:javascript|vbscript|data):[^)\s]*+)\)"
)
# One that fills a paragraph takes its blank line with it.
_BOOKMARK = re.compile(r'<a id="(?:(?<![^\n]<a id=")([^"]++)"></a>\n\n|([^"]++)"></a>)')
_OLD_FORMAT = "Raised text is not marked in this older Office format: 10^6 reads as 106."
_DAMAGED = "The document is damaged or incomplete."
_ENCRYPTED = "The document is encrypted and needs a password."


def read_office(source: Source) -> Document:
    body, metadata = source.body, ""
    if body.startswith(b"PK"):
        body, metadata = _repack(body)
    elif b"{\\rtf" in body[:1024]:
        body = mark_in_rtf(body[body.index(b"{\\rtf") :])
    markdown = _UNSAFE_LINK.sub(r"\1", without_controls(_convert(body))).strip()
    if not markdown:
        raise Unreadable("empty", "The document has no text. Images are not read.")
    markdown, bookmarks = _without_bookmarks(markdown)
    document = markdown_document(markdown, source.format)
    return replace(
        document,
        title=_field(metadata, "dc:title") or document.title,
        author=_field(metadata, "meta:initial-creator") or _field(metadata, "dc:creator"),
        published_at=_field(metadata, "dcterms:created|meta:creation-date|dc:date"),
        language=_field(metadata, "dc:language"),
        anchors={**bookmarks, **document.anchors} if source.format == "markdown" else {},
        notes=[_OLD_FORMAT] if body.startswith(b"\xd0\xcf") else (),
    )


def _without_bookmarks(markdown: str) -> tuple[str, dict[str, int]]:
    """The text less the empty tags that its own links point to, and the line at which each stood."""
    pieces = _BOOKMARK.split(markdown)
    bookmarks: dict[str, int] = {}
    length = line_start = 0
    for text, alone, inline in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        line_start = length + text.rindex("\n") + 1 if "\n" in text else line_start
        length += len(text)
        bookmarks[alone or inline] = line_start
    return "".join(pieces[::3]), bookmarks


def _convert(body: bytes) -> str:
    try:
        # Its other mode would upload scans to a hosted service.
        return anydoc.to_markdown_bytes(body, ocr="reject")
    except anydoc.EncryptedError as error:
        raise Unreadable("encrypted", _ENCRYPTED) from error
    except anydoc.ResourceLimitError as error:
        raise Unreadable(
            "too_large", f"The document is too large to read: it passes the limit {error.limit}."
        ) from error
    except anydoc.UnsupportedError as error:
        # Office wraps an encrypted file in a container that anydoc does not recognise.
        if "EncryptedPackage".encode("utf-16-le") in body:
            raise Unreadable("encrypted", _ENCRYPTED) from error
        raise Unreadable(
            "unsupported", "The file is damaged, or is no document of a kind that can be read."
        ) from error
    except anydoc.ConvertError as error:
        raise Unreadable("broken", _DAMAGED) from error


def _repack(body: bytes) -> tuple[bytes, str]:
    """The archive with its superscripts marked and its media emptied, and the XML of its metadata."""
    packed, metadata = io.BytesIO(), ""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive, zipfile.ZipFile(packed, "w") as copy:
            parts = {part.filename: part for part in archive.infolist() if part.filename}
            _check_size(list(parts.values()))
            for name, part in parts.items():
                if part.flag_bits & 1:
                    raise Unreadable("encrypted", _ENCRYPTED)
                content = b"" if _MEDIA.fullmatch(name) else _unpack(archive, part)
                if _METADATA_PART.fullmatch(name):
                    metadata = metadata or content[:100_000].decode(errors="replace")
                copy.writestr(name, mark_in_xml(content) if _TEXT_PART.fullmatch(name) else content)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise Unreadable("broken", _DAMAGED) from error
    return packed.getvalue(), metadata


def _check_size(parts: list[zipfile.ZipInfo]) -> None:
    if len(parts) > _MOST_PARTS:
        raise Unreadable("too_large", f"The document has more than {_MOST_PARTS:,} parts.")
    if sum(part.file_size for part in parts if not _MEDIA.fullmatch(part.filename)) > MOST_UNPACKED_BYTES:
        raise Unreadable(
            "too_large",
            f"The document unpacks to more than the limit of {MOST_UNPACKED_BYTES // MEGABYTE} MB.",
        )


def _unpack(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    # These formats allow no other methods, and only these two unpack no more than is asked for.
    if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("broken", _DAMAGED)
    with archive.open(part) as file:
        return file.read(part.file_size + 1)


def _field(metadata: str, tags: str) -> str | None:
    found = re.search(rf"<(?:{tags})(?: [^<>]*)?(?<!/)>([^<]{{1,1000}})<", metadata)
    return " ".join(without_controls(unescape(found[1])).split()) or None if found else None
