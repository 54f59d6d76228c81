"""Finds the JSON that an answer puts forward."""

import json
import re

_OPENING = re.compile(r"[ \t]*(`{3,}|~{3,})[ \t]*([\w+-]*)[ \t\r]*")
_LANGUAGES = ("json", "jsonc", "json5")


def json_text(answer: str) -> str:
    """The last fenced block that is meant as JSON, since a revision may quote the answer that it replaces."""
    blocks, outside = _split(answer)
    meant = [body for language, body in blocks if language in _LANGUAGES or (not language and _opens_like_json(body))]
    if meant:
        return meant[-1]
    if blocks and _opens_like_json(outside):
        return outside
    bare = [body for language, body in blocks if not language]
    return bare[-1] if bare else re.sub(r"^`{3,}(?:json)?", "", answer.strip(), flags=re.IGNORECASE).rstrip("`")


def prose_around_json(text: str) -> str | None:
    """If the text holds a whole JSON object or list, what stands before it, or else after it."""
    opening = re.search(r"\{\s*[\"}]|\[\s*[\[{\"\d\]-]", text)
    try:
        end = json.JSONDecoder().raw_decode(text, opening.start())[1] if opening else None
    except (ValueError, RecursionError):
        return None
    return " ".join((text[: opening.start()].strip() or text[end:]).split()) if opening else None


def _opens_like_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def _split(answer: str) -> tuple[list[tuple[str, str]], str]:
    """Each fenced block's language and text, and the text outside them."""
    blocks, outside = [], []
    lines = iter(answer.split("\n"))
    for line in lines:
        if not (opening := _OPENING.fullmatch(line)):
            outside.append(line)
            continue
        body = []
        for inner in lines:
            closes = inner.rstrip().endswith(opening[1][:3])
            body.append(inner.rstrip().rstrip(opening[1][0]) if closes else inner)
            if closes:
                break
        blocks.append((opening[2].lower(), "\n".join(body)))
    return blocks, "\n".join(outside)
