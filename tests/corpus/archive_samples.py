"""A small corpus as files and as archives of each supported type."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

from corpus import samples

FILES = {
    "b/morph.xml": samples.XCES,
    "a-b/ann_morphosyntax.xml": samples.NKJP,
    "a/header.xml": "<teiHeader/>",
    "a/trees.conllu": samples.CONLLU,
    "README": "Korpus próbny.",
    "notes.txt": "Mam psa.",
    ".git/morph.xml": samples.XCES,
    **samples.PML,
}


def build_zip(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def build_tar(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo("./" + name)
            info.size = len(content.encode())
            archive.addfile(info, io.BytesIO(content.encode()))
    return data.getvalue()


ARCHIVES = {
    "zip": build_zip(FILES),
    "tar": build_tar(FILES),
    "tar.gz": gzip.compress(build_tar(FILES), mtime=0),
    "tar.xz": lzma.compress(build_tar(FILES)),
    "tar.bz2": bz2.compress(build_tar(FILES)),
    "nested": build_zip({"inner.tgz": gzip.compress(build_tar(FILES), mtime=0)}),
}
