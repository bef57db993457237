"""Shortcodes that stay unexpanded in a text once their plugin is gone."""

import re

# Only known names: `[sic]` and `[1]` are text.
_SHORTCODE = re.compile(
    r"""\[/?(?:
        (?P<inline>(?:(?:su|fusion|av|mk|x)_)?(?:drop_?caps?\d?|highlight|tooltip))
      | (?P<note>footnote|efn_note|mfn)
      | (?:vc|et_pb|fusion|av|su|mk|cs|ux|wpb|x|td|amazon|ngg|wpcf7|wpdm|sociallocker)_\w+
      | contact-form(?:-7)? | contact-field | wp_caption | nggallery | singlepic | gravityforms?
      | rev_slider | metaslider | wpforms | wpvideo | googlemaps | sourcecode | adrotate
      | one_(?:half|third|fourth)(?:_last)? | two_thirds?(?:_last)? | embedyt | mc4wp_form
      | latex | katex | latexpage | mathjax
    )(?:\s[^\[\]]{0,2000})?/?\]
    | \[(?:gallery|caption|embed|audio|video|playlist|youtube|vimeo|soundcloud|slideshow|button)
        (?:\s[^\[\]=]{0,40}=|\s+https?:|=)[^\[\]]{0,2000}\]
    | \[/(?:gallery|caption|embed|audio|video|playlist|youtube|vimeo|soundcloud|button)\]
    | \[(?:gallery|embed)\]
    # Where qTranslate and WPGlobus change the language. Python's `a[:]` in a sentence is text.
    | (?<![\w\])])\[:(?:[a-z]{2})?\] | \[:[a-z]{2}\](?![ .,;)]) | \[:\]$ | \{:(?:[a-z]{2})?\}
    """,
    re.VERBOSE,
)
# WordPress curls the quotes of a shortcode that it does not know.
_WORDING = re.compile(r"""\s(?:caption|text|heading)=["“”″„«»]([^"“”″«»]*)""")


def without_shortcodes(text: str) -> str:
    """`text` with the words that the shortcodes enclose or carry, but without their tags."""
    return _SHORTCODE.sub(_replacement, text) if "[" in text or "{:" in text else text


def _replacement(tag: re.Match[str]) -> str:
    if tag["inline"]:
        return ""
    if tag["note"]:
        return "]" if tag[0].startswith("[/") else " ["
    return f" {' '.join(_WORDING.findall(tag[0]))} "
