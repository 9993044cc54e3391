"""Matches Korean names with their Latin spellings, which follow no single system."""

import re

from laplasd_indexer.graph.likeness.sounds import rewriter, romanised

_FAMILIES = """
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
_SPELLINGS = {family: spellings for family, *spellings in map(str.split, _FAMILIES.split(","))}
_SPELLED = {
    spelling: [family for family in _SPELLINGS if spelling in _SPELLINGS[family]]
    for spellings in _SPELLINGS.values()
    for spelling in spellings
}
MAX_WORDS = 3

_loosened = rewriter(
    {"ch?": "j", "sh": "s", "k": "g", "t": "d", "p": "b", "r": "l", "e?ui|yi|ee": "i", "ae|ai": "e"}
    | {"eo(?=ng|[nlgkm](?![aeiou]))|w?oo|wu|eu|(?<=y)ou": "u", "uh$": "eo", "(?<=[ao])h$": ""}
)
_DOUBLED = re.compile(r"(.)\1")


def loose(words: tuple[str, ...]) -> str:
    """Returns a key that is equal for all spellings, such as 철수, `Cheolsu` and `Chul-soo`."""
    syllables = words if words[0].isascii() else map(romanised, "".join(words))
    return _DOUBLED.sub(r"\1", "".join(map(_loosened, syllables)))


def full_names(words: tuple[str, ...]) -> list[tuple[str, str]]:
    """Gives each way to read the words as a family name and a given one."""
    splits = [(words[0], words[1:]), (words[-1], words[:-1])]
    if words[0].isascii():
        return [
            (family, loose(given))
            for spelling, given in splits
            for family in _SPELLED.get(spelling, ())
            if given
        ]
    if len(words) == 1:
        splits = [(words[0][:length], (words[0][length:],)) for length in (1, 2)]
    return [
        (family, loose(given))
        for family, given in splits
        if family in _SPELLINGS and 0 < len("".join(given)) <= 2
    ]
