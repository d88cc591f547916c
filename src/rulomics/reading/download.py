"""Downloads: cached, verified, retried and atomic, from a public host or from a mirror."""

import hashlib
import logging
import re
import uuid
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import sleep
from urllib.parse import urlsplit

import platformdirs

from rulomics.errors import InputError
from rulomics.formats.lines import DAMAGED, open_bytes, sha256_of

PAUSES = (1, 3, 10)  #: seconds before each further try
TIMEOUT = 60  #: seconds of silence after which a try is given up
QUIET_SECONDS = 2  #: a longer download shows its progress
_LONGEST_PAUSE = 120
_UNREADABLE: tuple[type[Exception], ...] = (*DAMAGED, OSError)
_CHUNK = 1 << 20
_HTML = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html|head|body)", re.IGNORECASE)

Folder = str | Path | None


class NotFoundError(InputError):
    """The host or the mirror has no such file."""


class _FailedTry(Exception):
    def __init__(self, reason: str, status: int = 0, pause: float = 0, unreachable: bool = False) -> None:
        super().__init__(reason)
        self.status, self.pause = status, pause
        #: Unlikely to pass. It still gets a second try, as NCBI's 403 and 404 can be temporary.
        self.is_lasting = unreachable or (400 <= status < 500 and status not in (408, 429))


@dataclass(frozen=True)
class Remote:
    """A public file, and what a whole copy of it looks like."""

    url: str | None  #: None if only mirrors have it
    mirror_path: str | None  #: its place in a mirror; None if mirrors don't have it
    sha256: str | None = None  #: of its bytes, packed or unpacked
    ending: bytes = b""  #: a marker among its last bytes
    is_page: bool = False  #: whether HTML is expected, and so is no sign of an error


def fetch(*choices: Remote, mirror: Folder = None, cache: Folder = None) -> Path:
    """A checked local copy of the first of `choices` that exists. A cached one needs no network."""
    if held := find_copy(choices, mirror=mirror, cache=cache):
        return held
    places = [(remote, place) for remote in choices if (place := _place(remote, mirror))]
    for remote, place in places:
        if isinstance(place, str):
            try:
                return _download(place, _cached_path(place, cache), remote)
            except NotFoundError:
                continue
    tried = " or ".join(str(place) for _, place in places) or f"{choices[0].url} in the mirror {mirror}"
    raise NotFoundError(
        f"There is no {tried}. Check the name{', or add it to the mirror' if mirror else ''}."
    )


def find_copy(choices: Sequence[Remote], *, mirror: Folder, cache: Folder) -> Path | None:
    """A whole copy in a mirror's folder or in the cache, found without the network."""
    for remote in choices:
        place = _place(remote, mirror)
        if isinstance(place, Path) and place.is_file():
            # Unpacking is left to the reader, which notices a file that is cut short.
            if remote.sha256 and (fault := _fault(place, remote)):
                raise InputError(f"{place} {fault}. Replace it with a copy of {remote.url}.")
            return place
        if isinstance(place, str) and _is_intact(path := _cached_path(place, cache), remote):
            return path
    return None


def list_folder(url: str, mirror_path: str, *, mirror: Folder, cache: Folder) -> list[str]:
    """The names of the files in a public folder; none if it does not exist."""
    remote = Remote(url, mirror_path, is_page=True)
    place = _place(remote, mirror)
    if isinstance(place, Path):
        return sorted(file.name for file in place.glob("*"))
    try:
        page = fetch(remote, mirror=mirror, cache=cache).read_text(encoding="utf-8", errors="replace")
    except NotFoundError:
        return []
    return sorted(set(re.findall(r'href="(?:[^"]*/)?([^"/?]+)"', page)))


def _place(remote: Remote, mirror: Folder) -> str | Path | None:
    """The URL, or the path in a mirror's folder. With a mirror, the public host is never asked."""
    if not mirror:
        return remote.url
    if re.match("https?://", str(mirror)):
        return remote.mirror_path and f"{str(mirror).rstrip('/')}/{remote.mirror_path}"
    folder = Path(mirror).expanduser()
    if not folder.is_dir():
        raise InputError(f"The mirror {folder.resolve()} is not a folder. Correct `mirror`, or leave it out.")
    return folder / remote.mirror_path if remote.mirror_path else None


def _cached_path(url: str, cache: Folder) -> Path:
    folder = Path(cache).expanduser() if cache else platformdirs.user_cache_path("rulomics") / "downloads"
    name = re.sub(r"[^\w.-]", "_", urlsplit(url).path.rpartition("/")[2]).strip(".") or "index"
    return folder / hashlib.sha256(url.encode()).hexdigest()[:12] / name


def _receipt(path: Path) -> Path:
    """Holds the checksum that a download had when it passed its checks."""
    return path.with_name(f"{path.name}.sha256")


def _is_intact(path: Path, remote: Remote) -> bool:
    if not path.is_file():
        return False
    if remote.sha256:
        return _fault(path, remote) is None
    return _receipt(path).is_file() and _receipt(path).read_text() == sha256_of(path)


def _download(url: str, path: Path, remote: Remote) -> Path:
    """Each try writes a file of its own and renames it when whole, so jobs can ask for one file at once."""
    part = path.parent.with_name(f"{uuid.uuid4().hex}.part")
    try:
        part.parent.mkdir(parents=True, exist_ok=True)
        _try_until_whole(url, part, remote)
        path.parent.mkdir(exist_ok=True)
        digest = sha256_of(part)
        part.replace(path)
        part.write_text(digest)
        part.replace(_receipt(path))
    except OSError as error:
        raise InputError(f"{url} cannot be saved in {part.parent}: {error.strerror}. Set `cache`.") from None
    finally:
        if part.exists():
            part.unlink()
    return path


def _try_until_whole(url: str, part: Path, remote: Remote) -> None:
    for tries, pause in enumerate((*PAUSES, None), 1):
        try:
            _transfer(url, part)
            if fault := _fault(part, remote):
                raise _FailedTry(f"what arrived {fault}")
            return
        except _FailedTry as failure:
            if pause is None or (failure.is_lasting and tries > 1):
                kind = NotFoundError if failure.status in (404, 410) else InputError
                raise kind(
                    f"{url} could not be downloaded in {tries} tries: {failure}. Try again later, or fetch "
                    "the file another way and put it in a `mirror`."
                ) from None
            logging.getLogger(__name__).info("%s: %s; trying again", url, failure)
            sleep(min(max(pause, failure.pause), _LONGEST_PAUSE))


def _transfer(url: str, part: Path) -> None:
    import requests
    from tqdm import tqdm
    from urllib3.exceptions import MaxRetryError

    try:
        with requests.get(
            url, stream=True, timeout=TIMEOUT, headers={"Accept-Encoding": "identity"}
        ) as reply:
            if reply.status_code != 200:
                pause = reply.headers.get("Retry-After", "")
                reason = f"the server answered {reply.status_code} {reply.reason}"
                raise _FailedTry(reason, reply.status_code, int(pause) if pause.isdecimal() else 0)
            size = reply.raw.length_remaining
            name = url.rpartition("/")[2]
            progress = tqdm(
                desc=name, total=size, unit="B", unit_scale=True, delay=QUIET_SECONDS, mininterval=2
            )
            with part.open("wb") as stream, progress:
                for chunk in reply.iter_content(1 << 16):
                    progress.update(stream.write(chunk))
    except requests.RequestException as error:
        if error.args and isinstance(error.args[0], MaxRetryError):
            raise _FailedTry("the host cannot be reached", unreachable=True) from None
        raise _FailedTry(f"the connection failed, stalled or was cut ({type(error).__name__})") from None


def _fault(path: Path, remote: Remote) -> str | None:
    """What is wrong with a copy, in words that follow its name."""
    digest, tail = hashlib.sha256(), b""
    try:
        with open_bytes(path) as stream:
            head = chunk = stream.read(_CHUNK)
            while chunk:
                digest.update(chunk)
                tail, chunk = (tail + chunk)[-1000:], stream.read(_CHUNK)
    except _UNREADABLE:
        return "is cut short or damaged"
    if _HTML.match(head) and not remote.is_page:
        return "is a web page, as for a private record or a proxy's notice, and not the data"
    if (
        not head
        or remote.ending not in tail
        or (head.startswith(b"PK\x03\x04") and not zipfile.is_zipfile(path))
    ):
        return "is cut short"
    if remote.sha256 and remote.sha256.lower() not in (digest.hexdigest(), sha256_of(path)):
        return f"has the SHA-256 {digest.hexdigest()}, not {remote.sha256}"
    return None
