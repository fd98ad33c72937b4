"""Packs a small GPU library as people ship one. Usage: archives.py FOLDER GROUP..."""

import base64
import bz2
import gzip
import hashlib
import io
import json
import lzma
import struct
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

Files = dict[str, bytes]


def fatbin(sm: int) -> bytes:
    entry = struct.pack("<HHIQ12xI", 2, 0, 64, 8, sm).ljust(72, b"\0")
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry


def library(sm: int, filling: bytes = b"") -> bytes:
    """An ELF file with one cubin."""
    names = b"\0.shstrtab\0.nv_fatbin\0"
    code = fatbin(sm)
    body = names + code + filling
    header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack(
        "<HHIQQQIHHHHHH", 3, 62, 1, 0, 0, 64 + len(body), 0, 64, 0, 0, 64, 3, 1
    )
    sections = [(0, 0, 0, 0), (1, 3, 64, len(names)), (11, 1, 64 + len(names), len(code))]
    return header + body + b"".join(struct.pack("<II16xQQ24x", *each) for each in sections)


def dll(sm: int) -> bytes:
    code = fatbin(sm)
    header = b"PE\0\0" + struct.pack("<HH12xHH", 0x8664, 1, 240, 0x2000)
    optional = struct.pack("<H106xI", 0x20B, 16).ljust(240, b"\0")
    section = struct.pack("<8sIIII16x", b".nv_fatb", len(code), 4096, len(code), 512)
    start = b"MZ".ljust(60, b"\0") + struct.pack("<I", 64) + header + optional + section
    return start.ljust(512, b"\0") + code


def windows_object(sm: int) -> bytes:
    code = fatbin(sm)
    header = struct.pack("<HH4xII4x", 0x8664, 1, 60 + len(code), 0)
    return header + struct.pack("<8s8xII16x", b"/4", len(code), 60) + code + b"size.nv_fatbin\0"


def noise(size: int) -> bytes:
    return hashlib.shake_128(b"noise").digest(size)


def tar(files: Files, links: dict[str, tuple[bytes, str]] | None = None) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
        for name, (kind, target) in (links or {}).items():
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    return out.getvalue()


class Pipe(io.BytesIO):
    """With this, zipfile puts each member's size behind its data."""

    def seek(self, *_: int) -> int:
        raise OSError


def zipped(files: Files, method: int = 8, piped: bool = False, zip64: bool = False) -> bytes:
    out = Pipe() if piped else io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in files.items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(data)
    return out.getvalue()


def ar(files: Files) -> bytes:
    parts = [b"!<arch>\n"]
    for name, data in files.items():
        header = f"{name:<16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(data):<10}`\n"
        parts += [header.encode(), data, b"\n" * (len(data) % 2)]
    return b"".join(parts)


def zstd(data: bytes, *options: str) -> bytes:
    command = ["zstd", "-c", *options]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def as_json(value: object) -> bytes:
    return json.dumps(value).encode()


def docker_save(images: dict[str, list[bytes]]) -> bytes:
    """The older layout. The layers lie in the order of their hashes, as Docker writes them."""
    names = {
        layer: hashlib.sha256(layer).hexdigest() + "/layer.tar"
        for layers in images.values()
        for layer in layers
    }
    manifest = [
        {"Config": "config.json", "RepoTags": [tag], "Layers": [names[each] for each in layers]}
        for tag, layers in images.items()
    ]
    files = dict(sorted((name, layer) for layer, name in names.items()))
    return tar(files | {"config.json": b"{}", "manifest.json": as_json(manifest)})


def oci_layout(layers: list[bytes], left_out: bytes = b"") -> bytes:
    def named(blob: bytes) -> dict[str, str]:
        return {"digest": "sha256:" + hashlib.sha256(blob).hexdigest()}

    manifest = as_json({"layers": [named(layer) for layer in layers]})
    index = as_json({"manifests": [named(manifest)]})
    blobs = sorted(
        ("blobs/sha256/" + hashlib.sha256(blob).hexdigest(), blob)
        for blob in [*layers, manifest, index]
        if blob != left_out
    )
    return tar(dict(blobs) | {"index.json": as_json({"manifests": [named(index)]})})


OLD, NEW = library(80), library(90)
ONE = {"./usr/lib/libk.so": OLD, "README": b"words"}
WHEEL = {"k/libk.so": OLD, "k-1.dist-info/WHEEL": b""}


def readable() -> Files:
    """Each holds one library, for sm_80."""
    plain = tar(ONE)
    wheel = zipped(WHEEL)
    inner = zipped({"a": b"words", "b": b"more"}, piped=True)
    conda = {"metadata.json": b"{}", "pkg-k.tar.zst": zstd(plain), "info-k.tar.zst": zstd(tar({}))}
    control = gzip.compress(tar({"control": b"Package: k"}))
    deb = {"debian-binary": b"2.0\n", "control.tar.gz": control}
    return {
        "k.tar": plain,
        "k.tar.gz": gzip.compress(plain),
        "k.tar.bz2": bz2.compress(plain),
        "k.tar.xz": lzma.compress(plain, preset=0),
        "k.tar.zst": zstd(plain),
        "two-streams.tar.gz": gzip.compress(plain[:600]) + gzip.compress(plain[600:]),
        "joined.tar": tar({"README": b"words"}) + plain,
        "libk.so.gz": gzip.compress(OLD),
        "large.tar.gz": gzip.compress(tar({"libk.so": library(80, noise(3 << 20))}), 1),
        "k.whl": wheel,
        "zip64.whl": zipped(WHEEL, zip64=True),
        "piped.whl": zipped({"inner.zip": inner} | WHEEL, 0, piped=True),
        "piped-zip64.whl": zipped(WHEEL, piped=True, zip64=True),
        "windows.whl": zipped({"k.dll": dll(80)}),
        "prefix.pyz": b"#!/usr/bin/env python3\n" + wheel,
        "prefix.zip": noise(100) + wheel,
        "prefix-in.tar": tar({"app": b"#!/bin/sh\n" + wheel}),
        "wheel-in.zip": zipped({"k.whl": wheel}),
        "k.conda": zipped(conda, 0),
        "k.deb": ar(deb | {"data.tar.xz": lzma.compress(plain, preset=0)}),
        "k.a": ar({"k.o/": OLD}),
        "k.lib": ar({"/": b"", "import/": b"\0\0\xff\xff\0\0", "k.obj/": windows_object(80)}),
        "deep.tar.xz": lzma.compress(tar({"a": zipped({"b": gzip.compress(plain)})}), preset=0),
    }


def unreadable() -> Files:
    """Each may hold GPU code that the doctor can't get at."""
    wheel = zipped({"a": b"words"} | WHEEL, 0)
    second = wheel.index(b"PK\3\4", 1)
    large = tar({"libk.so": library(80, noise(50000))})
    nested = OLD
    for _ in range(13):
        nested = gzip.compress(nested)
    packed = gzip.compress(tar({"README": b"words"}))
    program = OLD.replace(b".nv_fatbin", b".some_data")
    return {
        "7z": b"7z\xbc\xaf\x27\x1c" + noise(50),
        "rar": b"Rar!\x1a\x07\1\0" + noise(50),
        "lz4": b"\x04\x22\x4d\x18" + noise(50),
        "sif": b"#!/usr/bin/env run-singularity\n\0SIF_MAGIC\0" + noise(50),
        "appimage": program[:8] + b"AI\2" + program[11:],
        "appended-squashfs": program + b"hsqs" + noise(50),
        "installer.run": b"#!/bin/sh\nexit\n" + gzip.compress(OLD),
        "encrypted.zip": wheel[: second + 6] + b"\1" + wheel[second + 7 :],
        "lost-header.whl": wheel[:second] + b"XX" + wheel[second + 2 :],
        "wrong-start.whl": wheel.replace(b"\x7fELF", b"\x7fXLF"),
        "cut.whl": wheel[: second + 100],
        "cut.so": OLD[:-9],
        "cut.tar": large[:30000],
        "cut-between.tar": tar({"README": b"words"} | ONE)[:1024],
        "cut.tar.gz": gzip.compress(large)[:30000],
        "wrong-sum.tar.gz": packed[:-8] + b"sum!" + packed[-4:],
        "wide-window.tar.zst": zstd(large, "--long=30"),
        "nested.gz": nested,
        "bomb.tar.zst": zstd(tar({"zeros": bytes(70 << 20)})),
        "unknown.deb": ar({"debian-binary": b"2.0\n", "data.tar.br": noise(50)}),
        "whole-program.lib": ar({"k.obj/": b"\0\0\xff\xff\1\0" + noise(50)}),
        "cut.deb": ar({"debian-binary": b"2.0\n"}),
        "pyinstaller": library(80, noise(20000)).replace(b".nv_fatbin", b"pydata\0\0\0\0"),
        "page.whl": b"<html>Not found</html>",
        "page.so.1": b"<html>Forbidden</html>",
        "zeros.so": bytes(20000),
        "zeros-in.whl": zipped({"k/k.dll": bytes(50000)}),
        "headless.ptx": b"// words\n" * 5000 + b".version 8.7\n.target sm_120\n",
        "encrypted-in.tar": tar({"a.tar.gz.gpg": noise(500)}),
        "base64.sh": b"#!/bin/sh\nexit\n" + base64.encodebytes(gzip.compress(OLD)),
        "lost-layer.tar": oci_layout([tar(ONE)], left_out=tar(ONE)),
        "unknown-layer.tar": oci_layout([noise(500)]),
    }


def mixed() -> Files:
    names = ["deleted.so", "replaced.so", "by-link.so", "gone/a.so", "opaque/a.so", "first.so"]
    base = tar(dict.fromkeys(names, OLD), {"second.so": (tarfile.LNKTYPE, "first.so")})
    marks = [".wh.deleted.so", ".wh.gone", "opaque/.wh..wh..opq", ".wh.first.so"]
    top = tar(
        dict.fromkeys(marks, b"") | {"replaced.so": NEW, "opaque/b.so": NEW},
        {"by-link.so": (tarfile.SYMTYPE, "replaced.so")},
    )
    no_usr = tar({".wh.usr": b""})
    damaged = bytearray(zipped({"bad.so": NEW} | WHEEL))
    damaged[36] = 0xFF
    ptx = b".version 8.7\n.target sm_120\n"
    texts = {
        "bom.ptx": b"\xef\xbb\xbf" + ptx,
        "licence.ptx": b"/*\n" + b" * some words\n" * 1000 + b" */\n" + ptx,
        "libc.so": b"/* GNU ld script */ GROUP ( libc.so.6 )",
        "ld.so.conf": b"<none>",
        "keyring.gpg": noise(500),
    }
    return {
        "texts.tar": tar(texts),
        "docker.tar": docker_save({"app:1": [base, top]}),
        "oci.tar": oci_layout([gzip.compress(base), zstd(top), gzip.compress(tar({}))]),
        "two-images.tar": docker_save({"a:1": [tar(ONE)], "b:1": [tar(ONE), no_usr]}),
        "two-libraries.tar": tar({"old.so": OLD, "cut.so": OLD[:-9], "new.so": NEW}),
        "two-libraries.whl": zipped(WHEEL | {"k/new.so": NEW, "k/more.7z": unreadable()["7z"]}),
        "damaged-member.whl": bytes(damaged),
        "many.tar": tar({f"{number}.fatbin": fatbin(90) for number in range(300)} | ONE),
        "plain.tar.gz": gzip.compress(tar({"README": b"words", "log.gz": gzip.compress(b"words")})),
    }


def write(folder: Path, files: Files) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)


if __name__ == "__main__":
    for group in sys.argv[2:]:
        make = {"readable": readable, "unreadable": unreadable, "mixed": mixed}[group]
        write(Path(sys.argv[1]) / group, make())
