"""Downloads: cached, verified, retried and atomic, from a public host or from a mirror."""

import errno
import hashlib
import re
import socket
import ssl
import sys
import uuid
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import unquote, urlsplit

import platformdirs

from rulomics.errors import InputError
from rulomics.formats.lines import DAMAGED, open_bytes, sha256_of

if TYPE_CHECKING:
    from tenacity import RetryCallState

TIMEOUT = 60  #: seconds of silence after which a try is given up
QUIET_SECONDS = 2  #: a longer download shows its progress
_CONNECT_TIMEOUT = 10
_PATIENT = 7  # tries, with pauses that double from a second: about a minute
_LONGEST_PAUSE = 120
_UNREADABLE: tuple[type[Exception], ...] = (*DAMAGED, OSError)
_CHUNK = 1 << 20
_HTML = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html|head|body)", re.IGNORECASE)
_LINK = re.compile(r'href="(?:[^"]*/)?([^"/?]+)"', re.IGNORECASE)

Folder = str | Path | None


class NotFoundError(InputError):
    """The host or the mirror has no such file."""


class _FailedTry(Exception):
    """`tries` is how many the fault deserves: many if it is likely to pass, one if it cannot."""

    def __init__(self, reason: str, tries: int = _PATIENT, *, status: int = 0, pause: float = 0) -> None:
        super().__init__(reason)
        self.tries, self.status, self.pause = tries, status, pause


@dataclass(frozen=True)
class Remote:
    """A public file, and what a whole copy of it looks like."""

    url: str | None  #: None if only mirrors have it
    mirror_path: str | None  #: its place in a mirror; None if mirrors don't have it
    sha256: str | None = None  #: of its bytes, packed or unpacked
    ending: bytes = b""  #: a regular expression for a marker among its last bytes
    lists: str = ""  #: for the page of a folder, what the names of its files start with


def where(spec: Mapping[str, Any]) -> dict[str, Folder]:
    """A data set's `mirror` and `cache`, as keywords."""
    return {"mirror": spec.get("mirror"), "cache": spec.get("cache")}


def is_url(mirror: Folder) -> bool:
    return str(mirror).startswith(("http://", "https://"))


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


def list_folder(url: str, mirror_path: str, stem: str, *, mirror: Folder) -> list[str]:
    """The files in a public folder whose names start with `stem`. Folders change, so this is never cached."""
    remote = Remote(url, mirror_path, lists=stem)
    place = _place(remote, mirror)
    if isinstance(place, Path):
        return sorted(file.name for file in place.glob(f"{stem}*"))
    with TemporaryDirectory() as folder:
        try:
            return _linked_files(fetch(remote, mirror=mirror, cache=folder).read_bytes(), stem)
        except NotFoundError:
            return []


def _linked_files(page: bytes, stem: str) -> list[str]:
    names = map(unquote, _LINK.findall(page.decode(errors="replace")))
    return sorted({name for name in names if name.startswith(stem)})


def _place(remote: Remote, mirror: Folder) -> str | Path | None:
    """The URL, or the path in a mirror's folder. With a mirror, the public host is never asked."""
    if not mirror:
        return remote.url
    if is_url(mirror):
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
    from tenacity import Retrying, retry_if_exception_type, wait_exponential

    def failure(state: "RetryCallState") -> _FailedTry:
        return cast(_FailedTry, state.outcome and state.outcome.exception())

    def announce(state: "RetryCallState") -> None:
        if failure(state).status != 404:  # many files are asked for that need not exist
            print(f"{url}: {failure(state)}; trying again in {state.upcoming_sleep:.0f} s", file=sys.stderr)

    retrying = Retrying(
        sleep=sleep,
        retry=retry_if_exception_type(_FailedTry),
        stop=lambda state: state.attempt_number >= failure(state).tries,
        wait=lambda state: min(max(wait_exponential()(state), failure(state).pause), _LONGEST_PAUSE),
        before_sleep=announce,
        reraise=True,
    )
    try:
        retrying(_try_once, url, part, remote)
    except _FailedTry as last:
        raise (NotFoundError if last.status in (404, 410) else InputError)(
            f"{url} could not be downloaded: {last}. Try again later, or fetch the file another way and put "
            "it in a `mirror`."
        ) from None


def _try_once(url: str, part: Path, remote: Remote) -> None:
    import requests
    from tqdm import tqdm

    headers, timeout = {"Accept-Encoding": "identity"}, (_CONNECT_TIMEOUT, TIMEOUT)
    try:
        with requests.get(url, stream=True, timeout=timeout, headers=headers) as reply:
            if (status := reply.status_code) != 200:
                pause = reply.headers.get("Retry-After", "")
                raise _FailedTry(
                    f"the server answered {status} {reply.reason}",
                    _PATIENT if status in (403, 408, 429) or status >= 500 else 2,  # NCBI's 403 is for load
                    status=status,
                    pause=int(pause) if pause.isdecimal() else 0,
                )
            size = reply.raw.length_remaining
            name = url.rpartition("/")[2]
            progress = tqdm(
                desc=name, total=size, unit="B", unit_scale=True, delay=QUIET_SECONDS, mininterval=2
            )
            with part.open("wb") as stream, progress:
                for chunk in reply.iter_content(1 << 16):
                    progress.update(stream.write(chunk))
    except requests.RequestException as error:
        raise _connection_failure(error) from None
    if fault := _fault(part, remote):
        raise _FailedTry(f"what arrived {fault}", 3)


def _connection_failure(error: Exception) -> _FailedTry:
    """A busy host refuses or drops connections. Waiting does not help a machine that is offline."""
    from requests.exceptions import ConnectTimeout, ProxyError, ReadTimeout

    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return _FailedTry(
                f"the host's certificate is not trusted ({cause.verify_message}). Behind a proxy with its "
                "own, name that in REQUESTS_CA_BUNDLE",
                1,
            )
        if isinstance(cause, socket.gaierror) or getattr(cause, "errno", 0) == errno.ENETUNREACH:
            return _FailedTry("there is no network, or no host of that name", 1)
    if isinstance(error, ValueError):
        return _FailedTry(f"it is no valid address ({error})", 1)
    if isinstance(error, ProxyError):
        return _FailedTry("the proxy cannot be reached, or refuses the host", 2)
    if isinstance(error, ConnectTimeout):
        return _FailedTry("the host cannot be reached", 2)
    if isinstance(error, ReadTimeout) or any(isinstance(cause, TimeoutError) for cause in causes):
        return _FailedTry(f"the host was silent for {TIMEOUT} s", 3)
    is_refused = any(isinstance(cause, ConnectionRefusedError) for cause in causes)
    return _FailedTry(f"the connection was {'refused' if is_refused else 'cut'}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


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
    if remote.lists:
        return (
            None if _linked_files(head, remote.lists) else "is a notice, and not the folder's list of files"
        )
    if _HTML.match(head):
        return "is a web page, as for a private record or a proxy's notice, and not the data"
    if (
        not head
        or not re.search(remote.ending, tail)
        or (head.startswith(b"PK\x03\x04") and not zipfile.is_zipfile(path))
    ):
        return "is cut short"
    if remote.sha256 and remote.sha256.lower() not in (digest.hexdigest(), sha256_of(path)):
        return f"has the SHA-256 {digest.hexdigest()}, not {remote.sha256}"
    return None
