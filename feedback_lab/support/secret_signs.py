"""What marks a text as a secret: its name, its place in a URL, or a shape that an issuer gives its tokens."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

_SECRET_WORD = (
    r"(?:pass(?:w(?:or)?d|phrase|code)?|pwd|secret|token|apikey|(?<![a-z])"
    r"(?:pw|pat|pin|auth|authorization|bearer|credentials?|creds"
    r"|(?:api|access|account|private|secret|subscription|master|admin|signing|encryption|license|licence)_?key))s?"
)
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}[_\d]*$")
# Such a name counts only if its value looks random: SORT_KEY and TOKEN_MODE are no secrets.
_VAGUE_NAME = re.compile(rf"{_SECRET_WORD}_|(?<![a-z])(?:keys?|sig|signature|cookie|salt|sas|jwt)(?![a-z])")
_ABOUT_A_SECRET = re.compile(
    r"^(?:old)?pwd_$|_(?:file|path|dir|sock|name|user|username|email|id|arn|version|model|region|host|url|uri)_$"
    r"|(?:^|_)(?:max|min|num|eos|bos|pad|stop)_|(?:public|cache|sort|partition|primary)_key_$"
    r"|(?:by|com|sur|over|low|high|band|multi|ask)pass"
)
_HOOK_NAME = re.compile(r"web_?hook|(?:^|_)hook_|slack_url|discord_url")

# Words that stand where a secret would. Hiding them would protect nothing, and spoil ordinary text.
_STAND_IN = re.compile(
    r"(?:your|my|the|no|not)?[-_ ]?(?:pass(?:w(?:or)?d)?|secret|token|(?:api[-_]?)?key|needed|set)|test(?:ing)?|true"
    r"|false|none|null|admin|root|user|guest|postgres|mysql|redis|mongo|ollama|example|sample|change_?me|default|dummy"
    r"|yes|off|empty|local|required|enabled|disabled|basic|bearer|[x*.]+|[<\[{].*[>\]}]|\$\{.*|(?-i:\$[A-Z_]+)|%\(?\w*\)?s",
    re.IGNORECASE,
)
_WORDS_OR_NUMBER = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+)(?:[-_. ](?:[A-Z]?[a-z]+|[A-Z]+))*|[-\d.,:]+")
_PATH = re.compile(r"[~.]*(?:/[\w.@ -]*)+")

_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"sk-(?:(?:ant|proj|svcacct|admin|or)-|(?=[\w-]{0,20}?[A-Za-z0-9]{12}))(?=[\w-]{0,60}?\d)[\w-]{16,}"
    r"|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}"
    r"|GOCSPX-[\w-]{20,}|(?:hf_|gsk_|npm_|xai-|r8_|pplx-|shpat_|dop_v1_|dapi)[A-Za-z0-9]{30,}|lsv2_[ps][tk]_\w{20,}"
    r"|pypi-AgE[\w-]{20,}|hvs\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,999}\.eyJ[\w-]{4,}\.[\w-]*"
    r")|-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?-----END [A-Z ]*PRIVATE KEY-----|(?:[\s\w+/=]|\\n)*)"
    r"|(?<=\d{6}:)AA[\w-]{30,}",
    re.ASCII,
)
# An HTTP library's error may give a webhook's path without its host.
_HOOK = re.compile(
    r"(?:/services/(?=T[A-Z0-9]+/B)|hooks\.slack\.com/\w+/|/api/webhooks/(?=\d{6})|/webhookb2/|/hooks/catch/)"
    r"([\w@/-]{8,})"
)
_UP_TO_THE_HOST = r"://[^\s:/@]{0,99}:(?!\d+[/?,\"'])((?:(?!://|\?\w+=)%s){1,200})@|\w:([^\s:]{1,200})@(?:tcp|unix)\("
# In a message, a quotation mark ends the URL.
_LOGIN, _LOGIN_IN_A_SETTING = (re.compile(_UP_TO_THE_HOST % each) for each in (r"[^\s\"']", r"\S"))
_KEY_AS_USER = re.compile(r"://([^\s:/@]+):?@")
_AFTER_WORDS = re.compile(
    r"(?:\b(?:Bearer|Basic|Token) |(?i:\b(?:password|key|token|secret) (?:is|was) ['\"]?"
    r"|<(?:password|secret|api_?key)>)|(?<![^ '\"])(?:-u|--user)(?: |['\"], ['\"])[\w.@-]+:"
    r"|\bmysql\w*['\",]* (?:\S+ ){0,8}?['\"]?-p)"
    r"([^\s'\"<,;()]*[^\s'\"<,;().}])"
)
_IN_A_SECRET_NAME = re.compile(r"pa[st]|pw|pin|secret|token|key|auth|bearer|cred|sig|co[do]|sa[ls]|jwt")
_NAME = re.compile(r"[\w.-]*")
_ASSIGNMENT = re.compile(
    r"(?<![\w.-])(?=([\w.-]{2,60})[\"']?( ?[=:] ?| |(?<=[\"']), (?=[\"']))"
    r"(?:\"([^\"\n]{1,500})\"|'([^'\n]{1,500})'|\{([^{}\n:]{1,500})\}|([^\s\"';&,]{1,2000})))"
)
# Most texts hold no secret, and these show that far sooner than the patterns above.
_SHORTEST_TOKEN = 15
_BEFORE_A_SECRET = ("bearer", "basic", "token", "password", "key", "secret", "-u", "mysql")


def words_of(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", name).lower()


def is_stand_in(value: str) -> bool:
    return bool(_STAND_IN.fullmatch(value))


def could_be_ordinary(value: str) -> bool:
    """Whether a text might hold these characters by chance, as words or as a number."""
    return bool(_WORDS_OR_NUMBER.fullmatch(value))


def _looks_random(value: str) -> bool:
    mixed = re.search(r"\d.*[A-Za-z]|[A-Za-z].*\d|[a-z][A-Z]{1,2}[a-z]{1,2}[A-Z]", value)
    return len(value) >= 8 and bool(mixed) and not re.search(r"\s|://", value)


def _is_path(value: str) -> bool:
    """A key in base 64 may start with a slash too."""
    if not _PATH.fullmatch(value):
        return False
    with suppress(OSError):
        return "." in value or not re.search(r"[A-Z]", value) or Path(value).exists()
    return False


def _name_marks(name: str, value: str) -> bool:
    words = words_of(name)
    is_an_amount = re.fullmatch(r"\d*\.\d+", value) or (words.endswith("tokens") and value.isdigit())
    if _ABOUT_A_SECRET.search(f"{words}_") or is_an_amount or (_is_path(value) and not words.endswith("password")):
        return False
    return bool(_SECRET_NAME.search(words) or (_VAGUE_NAME.search(words) and _looks_random(value)))


def secrets_in(value: object, name: object = "") -> Iterator[str]:
    """The credentials among settings or variables, however deeply they are nested."""
    if isinstance(value, Mapping):
        yield from (secret for key, item in value.items() for secret in secrets_in(item, key))
    elif isinstance(value, list | tuple):
        yield from (secret for item in value for secret in secrets_in(item, name))
    elif isinstance(value, str):
        for secret in filter(None, _in_setting(str(name), value.strip())):
            yield from (secret, unquote(secret))


def _in_setting(name: str, value: str) -> Iterator[str]:
    if value.startswith(("{", "[")):
        with suppress(ValueError):
            yield from secrets_in(json.loads(value), name)
            return
    yield from (value[start:end] for start, end in marked_places(value, is_setting=True))
    if "://" in value and _HOOK_NAME.search(f"{words_of(name)}_"):
        yield from (part for part in re.split(r"[/?&=]", value)[3:] if _looks_random(part) or len(part) >= 16)
    elif _name_marks(name, value) or re.fullmatch(r"sk-\S+", value):
        yield from (value, re.sub(r"^(Bearer|Basic|Token) ", "", value))
        yield from filter(_looks_random, value.split(","))
        yield from re.findall(r"^[\w.@-]+:([^/].*)", value)


def marked_places(text: str, *, is_setting: bool = False, by_name: bool = True) -> Iterator[tuple[int, int]]:
    """Where the text itself shows a secret. Places may overlap."""
    if "-----BEGIN" in text or max(map(len, text.split()), default=0) >= _SHORTEST_TOKEN:
        yield from (found.span() for found in _TOKEN.finditer(text))
        yield from (found.span(1) for found in _HOOK.finditer(text))
    if "@" in text:
        login = _LOGIN_IN_A_SETTING if is_setting else _LOGIN
        yield from (found.span(found.lastindex or 0) for found in login.finditer(text))
        users = _KEY_AS_USER.finditer(text)
        yield from (found.span(1) for found in users if len(found[1]) > 11 and _looks_random(found[1]))
    if not by_name:
        return
    # As bytes, since `str.lower` can change a text's length.
    lowered = text.encode("ascii", errors="replace").lower().decode()
    if any(map(lowered.__contains__, _BEFORE_A_SECRET)):
        yield from (found.span(1) for found in _AFTER_WORDS.finditer(text) if _looks_random(found[1]))
    for found in _assignments(text, lowered):
        group, (start, end) = found.lastindex or 0, found.span(found.lastindex or 0)
        name, sign, value = found[1], found[2], found[group]
        before = text[found.start() - 1 : found.start()]
        if sign == ", ":
            # A failed subprocess shows its command as a list. There, only an option names the next item.
            if not name.startswith("--"):
                continue
            sign = " "
        in_a_list = sign == "=" and before in ("?", "&", ";")
        if in_a_list and name == "code" and len(value) >= 16:
            name = "key"
        if not _name_marks("password" if name.lower() == "pwd" else name, value):
            continue
        if in_a_list or (is_setting and sign == "="):
            yield start, end
        elif _reads_as_a_value(name, sign, value := value.rstrip(".:)]}") if group == 6 else value, quoted=group < 6):
            yield start, start + len(value)


def _assignments(text: str, lowered: str) -> Iterator[re.Match[str]]:
    """Those whose name has a part of a secret's name in it."""
    starts = []
    for part in _IN_A_SECRET_NAME.finditer(lowered):
        backwards = text[max(0, part.start() - 50) : part.start()][::-1]
        starts.append(part.start() - next(_NAME.finditer(backwards)).end())
    return filter(None, (_ASSIGNMENT.match(text, start) for start in dict.fromkeys(starts)))


def _reads_as_a_value(name: str, sign: str, value: str, *, quoted: bool) -> bool:
    """Prose and code also put things after such names: "password: too short", `token = tokens[0]`."""
    words = words_of(name)
    if not _SECRET_NAME.search(words) or words in ("token", "tokens", "pass", "pat", "pin", "auth"):
        is_long = len(value) >= (8 if sign == "=" and words != "key" else 16)
        return is_long and _looks_random(value) and bool(re.fullmatch(r"[\w+/=%.~!-]+", value))
    if len(value) < 4 or re.search(r"\s|\w[(\[]", value):
        return False
    if sign == " ":
        return _looks_random(value)
    return len(value) >= 6 if value.isdigit() else quoted or sign == "=" or not could_be_ordinary(value)
