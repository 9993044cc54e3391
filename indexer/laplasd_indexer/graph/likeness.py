"""Decides whether two names are likely to mean one thing, across spellings and scripts.

A name is transliterated, and gets phonetic keys on which its usual spellings agree. Two names are
alike by their spelling, or by those keys.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA, Postfix, Prefix
from unidecode import unidecode


def romanised(name: str) -> str:
    """Spells a name in lower-case Latin letters. This is the only use of Unidecode (GPL)."""
    return (name if name.isascii() else unidecode(name)).lower().strip()


def rewriter(rules: dict[str, str]) -> Callable[[str], str]:
    """Returns a function that applies the first fitting rule at each place, in one pass."""
    pattern = re.compile("|".join(f"({rule})" for rule in rules))
    results = ["", *rules.values()]
    return lambda text: pattern.sub(lambda found: results[found.lastindex or 0], text)


# Where Unidecode's letter-by-letter reading is not how the language is spoken.
_as_spoken = rewriter(
    {"ου": "u", "αυ": "av", "ευ": "ev", "μπ": "b", "^ντ": "d", "γγ": "ng", "[ηυ]": "i", "β": "v"}
    | {"[っッー]": "", "[ふフ](?![ァィェォ])": "fu", "[じジぢヂ]": "ji", "フ": "f", "ं": "n"}
    | {"[عءאע]": "a", "ة": "a", "ج": "j", "[یى]": "i", "ک": "k", "[צץ]": "z", "ח": "h"}
)
_kana = rewriter({"(?<=[hj])iy": "", "iy(?=[auo])": "y", "ou": "o", "(?<=yo)u": ""})
_consonants = rewriter(
    {"s[hc]ch|t?s?ch|[ks]h|[cs]z": "h", "d?zh|dj": "i", "ph": "f", "(?<=[tgdb])h": ""}
    | {"t[sz]": "z", "c(?=[eiy])": "s", "[cq]": "k", "x": "ks", "w": "v", "[yj]|ee": "i"}
    | {"o[ou]|ue": "u", "[^a-z+#]": ""}
)
_DOUBLED = re.compile(r"(.)\1+")
_GLIDE = re.compile("i(?=e)")
_NO_VOWELS = str.maketrans("", "", "aeiou")
_UNWRITTEN = str.maketrans("pbsgc", "fvzkk", "aeiouh")


def spoken(word: str, script: str) -> str:
    """Returns a word in Latin letters, as its language pronounces it."""
    latin = word if word.isascii() else romanised(_as_spoken(word)).replace(" ", "")
    return _kana(latin) if script in ("HIRAGANA", "KATAKANA") else latin


def sound(latin: str) -> str:
    """Returns a phonetic key, which is equal for `Tchaikovsky` and `Chaikovskii`."""
    return _GLIDE.sub("", _DOUBLED.sub(r"\1", _consonants(latin)))


def skeleton(its_sound: str) -> str:
    """Returns a still coarser key, for scripts that omit vowels and write some as consonants."""
    return _DOUBLED.sub(r"\1", its_sound.translate(_UNWRITTEN).replace("v", "")) or its_sound


# Korean names are matched with their Latin spellings, which follow no single system.
_KOREAN_FAMILIES = """
    김 kim gim, 이 lee yi rhee ri li i, 박 park pak bak bahk, 최 choi choe,
    정 jung jeong chung chong, 강 kang gang, 조 cho jo joe, 윤 yoon yun youn,
    장 jang chang, 임 lim im yim rim, 한 han hahn, 오 oh o, 서 seo suh, 신 shin sin,
    권 kwon gwon kweon, 황 hwang whang, 안 ahn an, 송 song, 전 jeon jun chun chon, 홍 hong,
    유 yoo yu you, 류 ryu ryoo yoo yu, 고 ko go koh goh, 문 moon mun, 양 yang, 손 son sohn,
    배 bae pae, 백 baek paik baik back, 허 heo hur huh, 남 nam, 심 shim sim,
    노 noh no roh ro, 하 ha, 곽 kwak gwak, 성 sung seong, 차 cha, 주 joo ju chu choo,
    우 woo u, 구 koo ku gu goo, 민 min, 진 jin chin, 나 na ra, 지 ji jee chi, 엄 um eom uhm,
    채 chae, 원 won, 천 cheon chun, 방 bang pang, 공 kong gong, 현 hyun hyeon, 함 ham hahm,
    변 byun byeon pyun, 염 yeom yum, 여 yeo yuh, 추 choo chu, 도 do doh, 소 so, 석 seok suk,
    선 sun seon, 설 seol sul, 마 ma, 길 gil kil, 연 yeon, 위 wi wie, 표 pyo, 명 myung myeong,
    기 ki gi, 반 ban, 왕 wang, 금 keum geum, 옥 ok, 육 yook yuk, 인 in, 맹 maeng, 제 je, 모 mo,
    탁 tak, 국 kook guk, 봉 bong, 남궁 namkung namgung namkoong, 황보 hwangbo, 제갈 jegal,
    선우 sunwoo seonu, 독고 dokgo dokko
"""
_SPELLINGS = {
    family: spellings for family, *spellings in map(str.split, _KOREAN_FAMILIES.split(","))
}
_SPELLED = {
    spelling: [family for family in _SPELLINGS if spelling in _SPELLINGS[family]]
    for spellings in _SPELLINGS.values()
    for spelling in spellings
}
MAX_KOREAN_WORDS = 3

_loosened = rewriter(
    {"ch?": "j", "sh": "s", "k": "g", "t": "d", "p": "b", "r": "l", "e?ui|yi|ee": "i", "ae|ai": "e"}
    | {"eo(?=ng|[nlgkm](?![aeiou]))|w?oo|wu|eu|(?<=y)ou": "u", "uh$": "eo", "(?<=[ao])h$": ""}
)
_PAIR = re.compile(r"(.)\1")


def _korean_key(words: tuple[str, ...]) -> str:
    """Returns a key that is equal for all spellings, such as 철수, `Cheolsu` and `Chul-soo`."""
    syllables = words if words[0].isascii() else map(romanised, "".join(words))
    return _PAIR.sub(r"\1", "".join(map(_loosened, syllables)))


def _korean_names(words: tuple[str, ...]) -> list[tuple[str, str]]:
    """Gives each way to read the words as a family name and a given one."""
    splits = [(words[0], words[1:]), (words[-1], words[:-1])]
    if words[0].isascii():
        return [
            (family, _korean_key(given))
            for spelling, given in splits
            for family in _SPELLED.get(spelling, ())
            if given
        ]
    if len(words) == 1:
        splits = [(words[0][:length], (words[0][length:],)) for length in (1, 2)]
    return [
        (family, _korean_key(given))
        for family, given in splits
        if family in _SPELLINGS and 0 < len("".join(given)) <= 2
    ]


MAX_REORDERED = 4  # more words are a sentence, whose order matters
LATIN, HAN, HANGUL = "LATIN", "CJK", "HANGUL"

_WITHOUT_VOWELS = ("ARABIC", "HEBREW", "DEVANAGARI", "BENGALI", "TAMIL", "TELUGU", "THAI")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\s\d!-@\[-`{-~]+(?:\+\+|#)?")
_APOSTROPHES = str.maketrans("", "", "'’ʼ")
_ROMAN_NUMERAL = re.compile("[ivx]+")
_VOWELS = frozenset("aeiouyаеиоуыэюяαεηιουω")
_ENDINGS = frozenset("aoаяα")  # Daniel and Daniela are two people


class Name(NamedTuple):
    """A name, split into words and transliterated."""

    words: tuple[str, ...]  # in lower case, without numbers or punctuation
    script: str
    is_plain: bool  # written without accents
    latin: tuple[str, ...]

    def sounds(self) -> list[str]:
        """Returns the name's phonetic keys: as written, and with its words in each other order."""
        orders = _rotations(self.latin)
        if self.script == HAN and len(self.words) == 1 and len(name := self.words[0]) <= 3:
            orders.append((spoken(name[1:] + name[0], HAN),))
        return [sound("".join(order)) for order in orders]


def numbers(name: str) -> tuple[int, ...]:
    """Returns the numbers in a name. Names with different numbers are never alike."""
    return tuple(int(digits[:100]) for digits in _NUMBER.findall(name))


def read_name(name: str) -> Name:
    text = name.casefold().translate(_APOSTROPHES)
    is_plain = text.isascii()
    if not is_plain:
        text = unicodedata.normalize("NFKC", text)
        text = "".join(c if unicodedata.category(c)[0] in "LM" or c in "+#" else " " for c in text)
    words = tuple(_WORD.findall(text))
    words = words[1:] if len(words) > 1 and words[0] == "the" else words
    if is_plain:
        return Name(words, LATIN, True, words)
    scripts = (unicodedata.name(c, LATIN).partition(" ")[0] for word in words for c in word[0])
    script = next((each for each in scripts if each != LATIN), LATIN)
    if script in (LATIN, "GREEK"):
        words = tuple(filter(None, map(_without_accents, words)))
    latin = tuple(spoken(word, script) for word in words)
    return Name(latin if script == LATIN else words, script, False, latin)


def alike(one: Name, other: Name) -> bool:
    """Tells whether two names are spelled or sound alike. The caller has compared their numbers."""
    if (one.script, other.script) == (HAN, LATIN):  # only the Latin name has words to reorder
        one, other = other, one
    for words, latin in zip(_rotations(one.words), _rotations(one.latin), strict=True):
        if one.script == other.script and _spelled_alike(words, other.words):
            return True
        if one.script == other.script == HAN and "".join(latin) == "".join(other.latin):
            return True  # simplified and traditional characters
        if _sound_alike(one, latin, other):
            return True
    return False


def match_keys(name: Name, its_sounds: list[str], *, sought: bool) -> Iterator[str]:
    """Keys for matches across scripts, which no edit distance finds.

    Two names are alike if one is indexed under a key for which the other is `sought`.
    """
    own, counterpart = ("latin", "native") if name.script == LATIN else ("native", "latin")
    side = counterpart if sought else own
    if name.script in (LATIN, *_WITHOUT_VOWELS):
        yield from (f"{side} skeleton {skeleton(each)}" for each in its_sounds if each)
    if name.script in (LATIN, HANGUL) and 0 < len(name.words) <= MAX_KOREAN_WORDS:
        yield f"{side} korean {_korean_key(name.words)}"
        for family, given in _korean_names(name.words):
            if name.script == LATIN or sought:
                yield f"latin {family} {given}"
            if (name.script == LATIN) == sought:
                yield f"native {family} {given}"
            if name.script == HANGUL and len("".join(name.words)) > 2:
                yield f"{side} korean {given}"


def _rotations(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    turns = range(len(words)) if 0 < len(words) <= MAX_REORDERED else [0]
    return [words[turn:] + words[:turn] for turn in turns]


def _without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def _spelled_alike(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    whole = "".join(one), "".join(other)
    if whole[0] == whole[1]:
        return True
    if len(one) != len(other):
        return OSA.distance(*whole) == 1 and _is_typo(*whole) and min(map(len, one + other)) > 1
    differing = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    allowed = 1 if len(whole[0]) < 12 else 2
    return len(differing) <= allowed and all(
        _is_typo(*pair, in_phrase=len(one) > 1) for pair in differing
    )


def _is_typo(one: str, other: str, *, in_phrase: bool = False) -> bool:
    """Tells whether two words differ by a typo. Short words, and unlike beginnings, seldom do."""
    short, long = sorted((one, other), key=len)
    start = Prefix.similarity(short, long)
    end = min(Postfix.similarity(short, long), len(short) - start)
    was, now = short[start : len(short) - end], long[start : len(long) - end]
    if _ROMAN_NUMERAL.fullmatch(short + long) or not long.isalpha() or long[0] > "\u2e7f":
        return False
    if len(was) == 2 and was == now[::-1]:
        return len(long) >= 4 - in_phrase
    if not start or (not end and now in _ENDINGS):
        return False
    if OSA.distance(was, now) > 1:
        return len(short) >= 9 and start > 2 and OSA.distance(was, now) == 2
    if was:
        return len(long) >= (5 if {was, now} <= _VOWELS and end else 6)
    return len(long) >= (5 if end else 6) - in_phrase  # "plant" is no typo of "plan"


def _sound_alike(one: Name, latin: tuple[str, ...], other: Name) -> bool:
    if one.script == other.script and (one.script != LATIN or one.is_plain == other.is_plain):
        return False
    mine, theirs = sound("".join(latin)), sound("".join(other.latin))
    if not mine or not theirs or mine == theirs:
        return bool(mine and theirs)
    if {one.script, other.script} & {HAN, HANGUL}:
        return False  # each vowel there is another syllable
    if (mine[-1] == "a") != (theirs[-1] == "a"):
        return False
    distance, length = OSA.distance(mine, theirs), max(len(mine), len(theirs))
    if mine.translate(_NO_VOWELS) == theirs.translate(_NO_VOWELS):
        return length >= 5 and distance <= (1 if length < 8 else 2 if length < 14 else 3)
    return distance == 1 and length >= 9
