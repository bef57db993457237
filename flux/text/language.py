"""Which language a text is in, and which one a tag names."""

import re
from collections.abc import Set
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from babel import Locale
from babel.core import get_global

from extract.model import Comment, Post
from flux.errors import UsageError
from flux.text.language_model import language_model
from flux.text.plain_letters import plain_letters
from flux.text.words import count_words

# Listed, so that a wrong `--lang` is caught without loading the model.
IDENTIFIABLE = frozenset(
    """ace af am an ar ary arz as az ba be bg bik bn br bs ca crh cs cy da de dz el en eo es et eu
    ext fa fi fo fr fuv fy ga gcf gcr gd gl gn grc gu guw ha hbo he hi hr ht hu hy id ig is it
    ja jv ka kab ki kk km kn ko kok ku ky la lb lg lij ln lo lt ltg lv mg mk ml mn mr ms mt my
    ne nl nn no nso oc om or pa pcm pl ps pt qu ro ru rw sa sdh se si sk sl sn so sq sr st sv sw
    ta te tg th tk tl tr tt ug uk ur uz uzs vec vi vo wa wuu xh yo yue zh zu""".split()  # noqa: SIM905
)

SURE = 0.5  # below this confidence, the answer for a few words is often wrong
_LIKELY = 0.2  # enough for a whole sentence that is clearly not in the post's language
_CERTAIN = 0.95
# The model takes all its languages to be equally common. So it often names a rare one by mistake.
_SURE_OF_RARE = 0.9
_WIDESPREAD = frozenset(
    """ar cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi
    zh""".split()  # noqa: SIM905
)
_SENTENCE = 30  # characters
_PARAGRAPH = 150  # characters; from here on, doubt is only between close relatives
_POST_PRIOR = 5  # how much likelier than the post's language a comment's must be
_PEEK, _GLANCE, _READING = 80, 300, 3_000  # characters; the time taken grows with the text

# Where CLDR's preferred code is not the one of ISO 639-1, or not the one that the model gives.
_CODES = {"nb": "no", "fil": "tl", "sh": "sh"}
_NO_LANGUAGE = {"und", "zxx", "mul", "mis", "root"}
# The model takes informal text in the standard language for these.
_STANDARDS = {"pcm": "en", "wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "ext": "es"}
_TAG = re.compile(r"\s*([a-z]{2,3})(?:$|[-_.@,;\s])")
_ADDRESS = re.compile(r"https?://\S+|www\.\S+")
_OTHER_SCRIPT = re.compile("[\u0370-\u1cff\u3000-\ud7ff]+")  # than Latin
_LATIN_WORDS = re.compile("[a-z]{2} [a-z]{2}")
_FEW_KANJI = re.compile("[々\u4e00-\u9fff]{1,10}")
_MOSTLY = 0.6  # share of words; texts in other scripts hold many Latin names and terms
_LETTER = re.compile(r"[^\W\d_]")


class Guess(NamedTuple):
    language: str | None  # None for a text without language, such as `:-)`
    confidence: float


@lru_cache(maxsize=1024)
def normalise_language(tag: str | None) -> str | None:
    """`de` for `de-AT`, `de_DE` and `ger`; None if `tag` names no language."""
    match = _TAG.match((tag or "").lower())
    if not match or match[1] in _NO_LANGUAGE:
        return None
    code = match[1]
    if code not in _CODES:
        code = str(get_global("language_aliases").get(code, code)).partition("_")[0]
    code = _CODES.get(code, code)
    return code if code in IDENTIFIABLE or code in Locale("en").languages else None


def language_codes(tag: str) -> list[str]:
    """Every code for the language of a `--lang`: `de`, `deu` and `ger` for any of them."""
    if (code := normalise_language(tag)) is None:
        raise UsageError(f"{tag!r} is no ISO 639 language code, such as de")
    aliases = sorted(alias for alias in get_global("language_aliases") if alias.isalpha())
    return [code, *(alias for alias in aliases if normalise_language(alias) == code)]


def identify(text: str) -> Guess:
    """The likeliest language of `text`. Trust the answer from a confidence of `SURE` on."""
    sample = _sample(text, _GLANCE)
    guess = _classify_glance(sample)
    mixed = _OTHER_SCRIPT.search(sample) and _LATIN_WORDS.search(sample)
    if mixed or (guess.confidence < _CERTAIN and len(text) > _GLANCE):
        return _classify(_without_quoted_script(_sample(text, _READING)))
    return guess


def likeliest_language(post: Post) -> str | None:
    """The best guess for a post that is long enough to tell which languages its blog has."""
    return identify(text).language if len(text := _own_text(post)) >= _PARAGRAPH else None


def with_languages(post: Post, of_blog: Set[str] = frozenset()) -> Post:
    """`post` with its declared language normalised, and its own and its comments' identified.

    The text is trusted over the declaration, which counts only if the text is too short to tell.
    `of_blog` are the blog's usual languages, if they are known. Any other needs better evidence.
    """
    declared = normalise_language(post.declared_language)
    text = _own_text(post)
    guess, is_long = identify(text), len(text) >= _PARAGRAPH
    # English turns up in blogs of every language.
    expected = {*of_blog, declared, "en"} - {None}
    if (of_blog or not is_long) and guess.language and guess.language not in expected:
        guess = _second_guess(text, expected)
    told = guess.language is not None and (guess.confidence >= SURE or is_long)
    is_declared = not told and not (is_long and guess.confidence) and declared is not None
    language = guess.language if told else declared if is_declared else None
    return replace(
        post,
        declared_language=declared,
        language=language,
        language_confidence=round(guess.confidence, 3) if told else None,
        rules={**post.rules, "language": "declared"} if is_declared else post.rules,
        comments=tuple(_with_language(comment, language, expected) for comment in post.comments),
    )


def _own_text(post: Post) -> str:
    """The prose of `post`, with the title if there is little."""
    text = post.prose
    return text if len(text) >= _PARAGRAPH else f"{post.title or ''}\n{text}"


def _second_guess(text: str, expected: Set[str | None]) -> Guess:
    """The language of a text that at a glance is in none of those `expected`.

    If the evidence is weak, it is an expected language that comes close, or else undetermined.
    """
    sample = _without_quoted_script(_sample(text, _READING))
    guess = _classify(sample)
    needed = SURE if guess.language in _WIDESPREAD else _SURE_OF_RARE
    if guess.language in expected or guess.confidence >= needed:
        return guess
    chances = _chances(sample)
    rival = max(sorted(filter(None, expected)), key=lambda language: chances.get(language, 0.0))
    if _POST_PRIOR * chances.get(rival, 0.0) > guess.confidence:
        return Guess(rival, chances[rival])
    return Guess(None, guess.confidence)


def _with_language(comment: Comment, context: str | None, expected: Set[str | None]) -> Comment:
    text = comment.prose
    if context == "ja" and _could_be_japanese(text):
        return replace(comment, language=context, language_inherited=True)
    if context and len(text) > 2 * _PEEK:  # most comments are in the post's language
        language, confidence = _classify(_sample(text, _PEEK, parts=2))
        if language == context and confidence >= SURE:
            return replace(comment, language=language, language_inherited=False)
    language, confidence = identify(text)
    is_short = len(text) < _SENTENCE
    told = language is not None and confidence >= (SURE if is_short else _LIKELY)
    if told and language != context and confidence < _CERTAIN:
        rival = (
            _chances(_sample(text, _READING)).get(context, 0.0) if context else SURE / _POST_PRIOR
        )
        told = confidence >= _POST_PRIOR * rival
    if told and language != context and language not in expected:
        language, _ = _second_guess(text, expected)
        told = language is not None or not is_short
    if told:
        return replace(comment, language=language, language_inherited=False)
    return replace(comment, language=context, language_inherited=context is not None)


def _could_be_japanese(text: str) -> bool:
    """A few kanji without kana, which the model takes for Chinese."""
    letters = "".join(_LETTER.findall(text)) if len(text) < _SENTENCE else ""
    in_japanese_use = letters.encode("shift_jis", "ignore").decode("shift_jis") == letters
    return _FEW_KANJI.fullmatch(letters) is not None and in_japanese_use


def _sample(text: str, size: int, parts: int = 5) -> str:
    """Stretches from all over `text`, so that one quotation or summary cannot decide."""
    if "://" in text or "www." in text:
        text = _ADDRESS.sub("", text)
    if len(text) <= size:
        return plain_letters(text)
    step, length = len(text) // parts, size // parts
    starts = (part * step + (step - length) // 2 for part in range(parts))
    return plain_letters(" ".join(text[start : start + length] for start in starts))


def _without_quoted_script(text: str) -> str:
    """The model weighs bytes, so a few Japanese names would outweigh a page of English."""
    latin = _OTHER_SCRIPT.sub(" ", text)
    return latin if count_words(latin) >= _MOSTLY * count_words(text) else text


def _classify(text: str) -> Guess:
    if not _LETTER.search(text):
        return Guess(None, 0.0)
    label, confidence = language_model().classify(text)
    if label in _STANDARDS and confidence < _CERTAIN:
        return Guess(*max(_chances(text).items(), key=lambda chance: chance[1]))
    return Guess(normalise_language(label), confidence)


# A post is identified twice: to learn its blog's languages, and then with them.
_classify_glance = lru_cache(4096)(_classify)


def _chances(text: str) -> dict[str | None, float]:
    """The probability of each language, that of a variety going to its standard."""
    chances: dict[str | None, float] = {}
    for label, chance in language_model().rank(text)[:20]:
        language = normalise_language(_STANDARDS.get(label, label))
        chances[language] = min(1.0, chances.get(language, 0.0) + chance)
    return chances


def check_language(tag: str) -> str:
    """The normalised code for a value of `--lang`, or a `UsageError`."""
    if "," in tag or len(tag.split()) > 1:
        raise UsageError(f"--lang {tag!r} is more than one code. Repeat --lang for each language.")
    code = normalise_language(tag)
    if code is None:
        raise UsageError(f"--lang {tag!r} is not a language code. Use ISO 639, such as de or en.")
    if code not in IDENTIFIABLE:
        raise UsageError(f"--lang {tag!r} cannot be identified, so no text would match it.")
    return code
