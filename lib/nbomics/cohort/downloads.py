"""Finding the public files of `data/registry.tsv`: in NBOMICS_DATA, in the download folder, or online."""

import csv
import gzip
import logging
import os
import time
import warnings
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import requests
from platformdirs import user_cache_path
from tqdm import TqdmWarning, tqdm
from urllib3.exceptions import MaxRetryError

from nbomics.core.errors import CohortError
from nbomics.core.files import BUNDLED, sha256

SIMULATED_MARK = "SIMULATED"
"""A file of this name in NBOMICS_DATA declares that everything there is a simulated stand-in."""

RETRY_WAITS_S = (1, 3, 9)
CONNECT_TIMEOUT_S = 3
READ_TIMEOUT_S = 60


@dataclass(frozen=True)
class Download:
    name: str
    url: str
    sha256: str | None = None


def read_registry() -> dict[str, Download]:
    with (BUNDLED / "data" / "registry.tsv").open(encoding="utf-8", newline="") as stream:
        rows = csv.DictReader(stream, delimiter="\t")
        return {row["name"]: Download(row["name"], row["url"], row["sha256"] or None) for row in rows}


def data_folder() -> Path | None:
    """The read-only folder that is searched first."""
    folder = os.environ.get("NBOMICS_DATA")
    if folder and not Path(folder).is_dir():
        raise CohortError(f"NBOMICS_DATA is {folder}, which is not a folder. Correct it or unset it.")
    return Path(folder).resolve() if folder else None


def download_folder() -> Path:
    return Path(os.environ.get("NBOMICS_DOWNLOADS") or user_cache_path("nbomics")).resolve()


def is_simulated(path: Path) -> bool:
    """Is this path inside an NBOMICS_DATA folder that is marked as simulated?"""
    folder = data_folder()
    return folder is not None and (folder / SIMULATED_MARK).is_file() and path.is_relative_to(folder)


def expand(names: Iterable[str], registry: Mapping[str, Download] | None = None) -> list[str]:
    """The registered names that these names or globs match, each once, sorted within a glob."""
    registry = read_registry() if registry is None else registry
    expanded: list[str] = []
    for pattern in names:
        matches = sorted(name for name in registry if fnmatchcase(name, pattern))
        if not matches:
            raise CohortError(f"No public file is registered as {pattern!r}. See data/registry.tsv.")
        expanded += matches
    return list(dict.fromkeys(expanded))


def locate(names: Iterable[str], registry: Mapping[str, Download] | None = None) -> list[Path]:
    """Verified paths of the registered files, after downloading those that are not yet at hand."""
    registry = read_registry() if registry is None else registry
    wanted = [registry[name] for name in expand(names, registry)]
    at_hand = {download: _at_hand(download) for download in wanted}
    _download_all([download for download, path in at_hand.items() if path is None])
    return [path or download_folder() / download.name for download, path in at_hand.items()]


def _at_hand(download: Download) -> Path | None:
    folder = data_folder()
    if folder is not None:
        path = folder / download.name
        if is_simulated(path):
            if not path.is_file():
                raise CohortError(f"{path} is missing, and real files are never mixed with simulated ones.")
            return path
        if path.is_file():
            if not _matches(path, download):
                raise CohortError(
                    f"{path} is not the registered file: its sha256 is {sha256(path)}, "
                    f"not {download.sha256}. Remove it, or replace it from {download.url}"
                )
            return path
    path = download_folder() / download.name
    return path if path.is_file() and _matches(path, download) else None


def _matches(path: Path, download: Download) -> bool:
    return download.sha256 is None or sha256(path) == download.sha256


def _download_all(missing: list[Download]) -> None:
    failures: dict[Download, str] = {}
    for done, download in enumerate(missing):
        try:
            _download(download, f"[{done + 1}/{len(missing)}] {download.name}", online=done > 0)
        except (OSError, ValueError) as error:
            failures[download] = _reason(error)
            if _unreachable(error):
                failures |= dict.fromkeys(missing[done + 1 :], "not tried")
                break
    if failures:
        listing = "".join(f"  {file.name} ({reason})\n    {file.url}\n" for file, reason in failures.items())
        raise CohortError(
            f"{len(failures)} data file(s) are missing and could not be downloaded:\n{listing}"
            f"Run the command again with a network connection, or save each address under the name above it "
            f"in {download_folder()}, or in a folder that NBOMICS_DATA names."
        )


def _download(download: Download, label: str, online: bool) -> None:
    """`online` says that a server has already answered, so that a failure to connect may pass."""
    # In a kernel without widgets, importing pooch warns about a bar that we do not use.
    with warnings.catch_warnings(action="ignore", category=TqdmWarning):
        import pooch

    target = download_folder() / download.name

    def stream(url: str, scratch: str, _pooch: None) -> None:
        with tqdm(desc=label, total=1, unit="B", unit_scale=True, leave=False) as bar:
            timeout = (CONNECT_TIMEOUT_S, READ_TIMEOUT_S)
            pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 16, timeout=timeout)(url, scratch, None)
        _require_data(Path(scratch), download)

    pooch.get_logger().setLevel(logging.WARNING)
    for wait in (*RETRY_WAITS_S, None):
        try:
            pooch.retrieve(download.url, download.sha256, target.name, target.parent, downloader=stream)
            return
        except (requests.RequestException, ValueError) as error:
            if wait is None or _refused(error) or (_unreachable(error) and not online):
                raise
            online = True
            time.sleep(wait)


def _require_data(scratch: Path, download: Download) -> None:
    """Runs before the file takes its name. Most GEO files have no checksum to catch these faults."""
    with scratch.open("rb") as stream:
        head = stream.read(1024).lstrip().lower()
    if not head:
        raise ValueError("the server sent an empty file")
    if head.startswith((b"<!doctype", b"<html", b"<?xml")):
        raise ValueError("the server sent a web page in place of the file")
    if not _matches(scratch, download):
        raise ValueError(f"its sha256 is {sha256(scratch)}, not {download.sha256}")
    if download.name.endswith(".gz"):
        try:
            with gzip.open(scratch) as archive:
                archive.seek(0, os.SEEK_END)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError("the archive is cut short or damaged") from error


def _unreachable(error: Exception) -> bool:
    return isinstance(error, requests.ConnectionError) and isinstance(error.args[0], MaxRetryError)


def _status(error: Exception) -> int:
    """The server's HTTP status, or 0 for a fault of another kind."""
    response = error.response if isinstance(error, requests.HTTPError) else None
    return 0 if response is None else response.status_code


def _refused(error: Exception) -> bool:
    """A client error, such as 404, will not pass with time; a timeout (408) or a rate limit (429) may."""
    return 400 <= _status(error) < 500 and _status(error) not in (408, 429)


def _reason(error: Exception) -> str:
    if status := _status(error):
        return f"the server answered {status}"
    if _unreachable(error):
        return "no connection to the server"
    return "the connection was cut" if isinstance(error, requests.RequestException) else str(error)
