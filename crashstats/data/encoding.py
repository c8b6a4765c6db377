"""The encoding of a file that does not state one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice

from crashstats.data.unpack import Content
from crashstats.errors import DataError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
# What Windows saves in each part of the world. A few words are thin evidence, so the Western code
# page is favoured, and the Turkish one more, since it differs from that only in rare letters.
_WEIGHTS = {"windows-1252": 2, "windows-1254": 4, "windows-1250": 1.2, "windows-1251": 0.7}
_OTHERS = ("cp1253", "cp1255", "cp1256", "cp1257", "cp874", "cp932", "euc-jp", "gb18030", "big5")
_SIGN_AS_A_LETTER = re.compile(
    rb"(?<![\d\x80-\xff])[\xa2\xa4-\xa9\xac\xaf\xb6\xb8\xb9\xbc-\xbe][A-Za-z_]"
    rb"|[a-z][\xa1\xa2\xa4-\xa8\xac\xaf\xb8\xbc-\xbf]"
)
# A cell whose only marks are signs such as ° or £ tells nothing of its language.
_LETTERS = re.compile(
    rb"[^\x00-\x80\x85\x91-\x97\xa0\xa3\xa7\xa9-\xab\xae\xb0-\xb7\xba-\xbe]"
    rb"|[\x80-\xff]{2}|[a-z][\xa3\xb3][a-z]|" + _SIGN_AS_A_LETTER.pattern
)


def encoding_of(content: Content) -> str:
    """Return Unicode or Windows-1252. Any other code page is asked for, and never guessed."""
    with content.open() as stream:
        blocks = iter(partial(stream.read, 2**20), b"")
        text = b"\n".join(islice((b + stream.readline(999) for b in blocks if not b.isascii()), 2))
    lines = b"\n".join([line for line in text.splitlines() if not line.isascii()][:5000])
    cells = dict.fromkeys(re.split(rb'[,;\t\n"]| {2,}', lines))
    if not (sample := b" ".join(filter(_LETTERS.search, cells))):
        return "cp1252" if text else "utf-8"
    from chardet import detect_all

    choices = [*_UNICODE, *_WEIGHTS, *_OTHERS, "cp949"]
    found = detect_all(sample, ignore_threshold=True, include_encodings=choices)
    scores = {(one["encoding"] or "cp1252").lower(): one["confidence"] for one in found}
    best = max(scores, key=lambda name: scores[name] * _WEIGHTS.get(name, 1))
    if best in _UNICODE:
        return best
    is_western = sample.decode(best, "replace") == sample.decode("cp1252", "replace")
    if is_western and not _SIGN_AS_A_LETTER.search(sample):
        return "cp1252"
    guess = f', which may be {best}: that reads "{sample.decode(best, "replace")[:40]}"'
    raise DataError(
        f"{content.name} is neither UTF-8 nor Western European text. Give its `encoding`"
        f"{'' if is_western else guess}. Or save it as UTF-8."
    )


@contextmanager
def decoding(name: str) -> Iterator[None]:
    try:
        yield
    except (UnicodeError, LookupError) as error:
        raise DataError(
            f"{name} could not be read as text ({error}). Save it as UTF-8, or give its "
            "`encoding`, such as cp1250 or shift_jis."
        ) from None


def text_of(content: Content, encoding: str | None) -> str:
    with decoding(content.name):
        return content.read().decode(encoding or encoding_of(content)).removeprefix("\ufeff")
