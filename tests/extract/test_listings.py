"""Listings in all their forms, and what writers set in fixed width although it is language."""

import pytest

from extract.body.convert import convert_markup
from extract.model import Node, marked_paragraphs, prose

ONE, TWO = "if level:", "    close(3)"


@pytest.mark.parametrize(
    "markup",
    [
        f"<pre>{ONE}\n{TWO}</pre>",
        f'<pre class="wp-block-code"><code>{ONE}\n{TWO}\n</code></pre>',
        f"<p><code>{ONE}<br>\n{TWO}</code></p>",
        f'<textarea name="code" class="python">{ONE}\n{TWO}</textarea>',
        f'<pre><span class="lineno">1 </span>{ONE}\n<span class="lineno">2 </span>{TWO}</pre>',
        f'<pre>{ONE}\n    close(<span class="token number">3</span>)</pre>',
        f"<table><tr><td><pre>1\n2</pre></td>\n<td><pre>{ONE}\n{TWO}</pre></td></tr></table>",
        f"""<div class="crayon-syntax">
          <div class="crayon-toolbar"><span class="crayon-language">Python</span></div>
          <textarea class="crayon-plain">{ONE}\n{TWO}</textarea>
          <table><tr>
            <td class="crayon-nums"><div>1</div><div>2</div></td>
            <td><div class="crayon-line">{ONE}</div><div class="crayon-line">{TWO}</div></td>
          </tr></table>
        </div>""",
        f"""<div class="syntaxhighlighter"><div class="toolbar"><a href="#">?</a></div><table><tr>
          <td class="gutter"><div class="line">1</div><div class="line">2</div></td>
          <td class="code"><div><code>{ONE}</code></div><div><code>{TWO}</code></div></td>
        </tr></table></div>""",
        f"""<pre><div><table><tr><td>1</td><td><pre>{ONE}</pre></td></tr>
          <tr><td>2</td><td><pre>{TWO}</pre></td></tr></table></div></pre>""",
        f'<div class="codecolorer-container"><div class="codecolorer">{ONE}<br>\n{TWO}</div></div>',
        f'<div class="dp-highlighter"><ol>\n<li>{ONE}</li>\n<li>{TWO}</li></ol></div>',
    ],
    ids=range(12),
)
def test_each_form_is_one_listing_without_numbers_or_toolbar(markup):
    assert convert_markup(markup).body == (Node("pre", (f"{ONE}\n{TWO}",)),)


@pytest.mark.parametrize(
    "text",
    [
        "sudo aptitude install preload",
        "killall xfwm4",
        "SELECT name FROM birds",
        "# check whether this seed should be planted",
        "import os\nimport sys",
        "request:\n  param:\n    path: home",
        "Create\nDelete\nRevert",
        "+--+  +--+\n|  |--|  |\n+--+  +--+",
        "// Prüft, ob die Tür offen ist\ntür.öffne();",
    ],
)
def test_commands_and_output_are_code(text):
    assert convert_markup(f"<pre>{text}</pre>").body == (Node("pre", (text,)),)


@pytest.mark.parametrize(
    "text",
    [
        "The mill is still;\nthe wheel is dry;\n\nif rain should come\nthen so will I",
        "slow river\na heron waits\nfor nothing",
        "G       C\nRow me home tonight\nD       G\nBy the lantern light (oh yeah)",
        "Liebe Leser(innen), wir ziehen um. Mehr steht auf https://a.example/neu?x=1 und hier.",
        "Il pleut sur le moulin, et la roue dort.",
        "古い水車\n川の音だけ",
        "Opening hours",
    ],
)
def test_poems_and_prose_in_fixed_width_are_language(text):
    found = list(prose(convert_markup(f"<pre>{text}</pre>").body))
    assert " ".join(found).split() == text.split()
    assert "\n\n".join(found).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    ("markup", "is_code"),
    [
        ('<pre class="wp-block-verse">rain\nrain\nrain</pre>', False),
        ('<pre class="brush: python">Nothing but words stand here.</pre>', True),
        ('<pre class="brush: plain">Nothing but words stand here.</pre>', False),
        ("<p><code>make --jobs 2</code></p>", True),
        ("<p>Run <code>make --jobs 2</code> now.</p>", False),
        ("<p><code>Mind the step, and shut the gate.</code></p>", False),
        ("<table><tr><td>1</td><td><code>open()</code></td></tr></table>", False),
    ],
)
def test_what_the_markup_says_counts(markup, is_code):
    assert {each.is_code for each in marked_paragraphs(convert_markup(markup).body)} == {is_code}
