"""The polarity of emoticons and emoji: 1, -1, or 0 where it is unclear."""

import re

_POSITIVE_EMOTICON = re.compile(
    r">?[:;=8]['’]?[-o^]?(?:\)+|\]|D+|[Pp]+|\*+\)?|3)|\(-?[:;]|[xX]-?D+|<3+|\^[_.-]*\^+|\*[_.-]+\*|\\o/"
)
_NEGATIVE_EMOTICON = re.compile(r">?[:;=]['’]?[-o^]?(?:\(+|\[|/+|\\|S)|\)-?:|D:|</3+|-[_.]+-|T_T|>[_.]<")

_POSITIVE_EMOJI = frozenset(
    "😀😃😄😁😆😅🤣😂🙂😉😊😇🥰😍🤩😘😗☺😚😙😋😛😜🤪😝🤗🤭😌🤤🥳😎🥹😺😸😹😻😽☻"
    "❤♥♡🧡💛💚💙💜🤎🤍🩷🩵💕💞💓💗💖💘💝💟❣💋💌👍👌👏🙌🫶💪🤝✌🤟🤘🙏"
    "🎉🎊🥂🍾🏆🥇⭐🌟✨💯🔥🌹💐🌞☀🌈🍀✅🚀"
)
_NEGATIVE_EMOJI = frozenset(
    "😞😔😟😕🙁☹😣😖😫😩😢😭😤😠😡🤬😨😰😥😓😒🙄😑😬🤢🤮🤒🤕🥱😱😧😦😪🫤🥴😾😿🙀👿💔👎🖕💩🤡🤦🤥💢❌⛔🚫🗑"
)
_SIGHING_FACE = "😮\u200d💨"


def emoticon_polarity(emoticon: str) -> int:
    if _POSITIVE_EMOTICON.fullmatch(emoticon):
        return 1
    return -1 if _NEGATIVE_EMOTICON.fullmatch(emoticon) else 0


def emoji_polarity(emoji: str) -> int:
    """The first character decides, so skin tones and genders make no difference."""
    if emoji[0] in _POSITIVE_EMOJI:
        return 1
    return -1 if emoji[0] in _NEGATIVE_EMOJI or emoji == _SIGHING_FACE else 0
