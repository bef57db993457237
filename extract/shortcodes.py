"""Shortcodes that stay unexpanded in a text once their plugin is gone."""

import re

# Only known names: `[sic]` and `[1]` are text.
_SHORTCODE = re.compile(
    r"""\[/?(?:
        (?:vc|et_pb|fusion|av|su|mk|cs|ux|wpb|x|td|amazon|ngg|wpcf7|wpdm|sociallocker)_\w+
      | contact-form(?:-7)? | contact-field | wp_caption | nggallery | singlepic | gravityforms?
      | rev_slider | metaslider | wpforms | wpvideo | googlemaps | sourcecode | dropcap | adrotate
      | one_(?:half|third|fourth)(?:_last)? | two_thirds?(?:_last)? | embedyt | mc4wp_form
    )(?:\s[^\[\]]{0,2000})?/?\]
    | \[(?:gallery|caption|embed|audio|video|playlist|youtube|vimeo|soundcloud|slideshow|button)
        (?:\s[^\[\]=]{0,40}=|\s+https?:|=)[^\[\]]{0,2000}\]
    | \[/(?:gallery|caption|embed|audio|video|playlist|youtube|vimeo|soundcloud|button)\]
    | \[(?:gallery|embed)\]""",
    re.VERBOSE,
)


def without_shortcodes(text: str) -> str:
    """The folded `text` with what the shortcodes enclose, but without their tags."""
    return " ".join(_SHORTCODE.sub(" ", text).split())
