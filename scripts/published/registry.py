"""Reads PyPI."""

import io
import json
from dataclasses import dataclass
from email.message import Message
from email.parser import HeaderParser
from functools import cache
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import Request, urlopen
from zipfile import ZipFile

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version


@dataclass(frozen=True)
class File:
    name: str
    url: str
    size: int
    requires_python: str


class RemoteFile(io.RawIOBase):
    """Downloads only the parts that are read."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.position = 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self.position = offset + (0, self.position, self.file.size)[whence]
        return self.position

    def read(self, size: int = -1) -> bytes:
        end = self.file.size if size < 0 else min(self.file.size, self.position + size)
        if end <= self.position:
            return b""
        request = Request(self.file.url, headers={"Range": f"bytes={self.position}-{end - 1}"})
        with urlopen(request, timeout=60) as response:
            if response.status != 206:
                raise OSError(f"can't read a part of {self.file.name}")
            self.position = end
            return bytes(response.read())


@cache
def download(url: str) -> str:
    """Empty where there is no such page. Any other failure is an OSError."""
    request = Request(url, headers={"User-Agent": "cuda-doctor check_builds"})
    try:
        with urlopen(request, timeout=60) as response:
            return str(response.read().decode())
    except HTTPError as error:
        if error.code == 404:
            return ""
        raise


@cache
def releases(name: str) -> dict[Version, list[File]]:
    """The final releases, without yanked files."""
    url = f"https://pypi.org/pypi/{name}/json"
    found = {}
    for text, entries in json.loads(download(url) or "{}").get("releases", {}).items():
        try:
            version = Version(text)
        except InvalidVersion:
            continue
        files = [
            File(
                entry["filename"],
                urljoin(url, entry["url"]),
                entry["size"],
                entry["requires_python"] or "",
            )
            for entry in entries
            if not entry["yanked"]
        ]
        if files and not version.is_prerelease:
            found[version] = files
    return found


def allowed(requirement: Requirement) -> set[Version]:
    return {version for version in releases(requirement.name) if version in requirement.specifier}


@cache
def metadata(wheel: File) -> Message:
    """Of one wheel: those of a release differ, and PyPI's JSON has only one of them."""
    text = download(wheel.url + ".metadata")
    if not text:
        # Not every mirror serves that file.
        with ZipFile(RemoteFile(wheel)) as archive:
            names = [name for name in archive.namelist() if name.endswith(".dist-info/METADATA")]
            text = archive.read(min(names, key=len)).decode()
    return HeaderParser().parsestr(text)
