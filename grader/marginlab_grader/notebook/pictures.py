"""Pasted pictures, from each form that JupyterLab, VS Code and Colab save, into one form."""

import base64
import html
import mimetypes
import re
import unicodedata
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from marginlab_grader.notebook.cells import Cell
from marginlab_grader.plumbing.files import digest

# SVG is left out, since it can hold a script.
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp")
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
DATA_URL = re.compile(r"data:([\w/+-]+);base64,(.*)", re.DOTALL)
PICTURE = re.compile(
    r"!\[(?:[^\[\]]|\[[^\[\]]*\])*+\]"  # its description, and then
    r"(?:\((?P<inline>(?:[^()]|\([^()]*\))*+)\)|\[(?P<label>[^\[\]]*)\])"  # its address or label
    r"|<img\s[^<>]*?src\s*=\s*(?P<tag>\"[^\"]*\"|'[^']*'|[^\s<>]+)[^<>]*>",
    re.IGNORECASE,
)
DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\[\]]+)\]:\s*<?((?:data|attachment):[^\s>]+)>?[ \t]*$")

Bundle = dict[str, str]  # a picture as a notebook stores it: base64 by its type


def with_pictures(cell: Cell, files: Mapping[str, bytes]) -> Cell:
    """The cell with each picture that it shows as an attachment named for its content."""
    text, stored = cell["source"], cell.get("attachments")
    if cell["cell_type"] == "code":  # what it drew when the student ran it
        outputs = cell["outputs"] if isinstance(cell.get("outputs"), list) else []
        drawn = [raster(each.get("data")) for each in outputs if isinstance(each, dict)]
        return cell | {"attachments": {_name_of(picture): picture for picture in drawn if picture}}
    if not PICTURE.search(text):
        return cell | {"attachments": {}}
    attached = (
        {plain_name(name): each for name, each in stored.items()} if type(stored) is dict else {}
    )
    labels, kept = dict(DEFINITION.findall(text)), {}

    def attach(match: re.Match[str]) -> str:
        address = match["inline"] or labels.get(match["label"]) or match["tag"] or ""
        if not (picture := _find(address, attached, files)):
            return match[0]
        kept[_name_of(picture)] = picture
        return shown(_name_of(picture))

    text = PICTURE.sub(attach, DEFINITION.sub("", text))
    return cell | {"source": text, "attachments": kept}


def shown(name: str) -> str:
    return f"![picture](attachment:{name})"


def _name_of(picture: Bundle) -> str:
    ((kind, data),) = picture.items()
    return f"{digest(data.encode())[:12]}.{kind.removeprefix('image/')}"


def lacks_a_picture(text: str, attachments: Mapping[str, Bundle]) -> bool:
    """Whether text from `with_pictures` still names one that cannot be shown."""
    return any(match[0] not in map(shown, attachments) for match in PICTURE.finditer(text))


def raster(bundle: object) -> Bundle:
    for kind, data in bundle.items() if isinstance(bundle, dict) else ():
        data = "".join(map(str, data)) if isinstance(data, list) else str(data)
        kind = kind.lower().replace("/jpg", "/jpeg")
        if kind in IMAGE_TYPES and BASE64.fullmatch(data):
            return {kind: "".join(data.split())}
    return {}


def _find(address: str, attached: Mapping[str, Any], files: Mapping[str, bytes]) -> Bundle:
    untitled = re.sub(r"""(?<=\S)\s+("[^"]*"|'[^']*')$""", "", address.strip()).strip("<>\"'")
    if inline := DATA_URL.fullmatch(untitled):
        return raster({inline[1]: unquote(inline[2])})
    name = plain_name(untitled.removeprefix("attachment:")).removeprefix("./")
    if name in attached:
        return raster(attached[name])
    for path, content in files.items():
        if plain_name(path) == name:
            return raster({mimetypes.guess_type(path)[0] or "": base64.b64encode(content).decode()})
    return {}


def plain_name(name: str) -> str:
    """A name without the escapes, the kinds of space and the forms of accent that editors vary."""
    return unicodedata.normalize("NFKC", unquote(html.unescape(re.sub(r"\\(?=\W)", "", name))))
