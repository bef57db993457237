"""What is past the budget of `detect.limits` is refused by name, and what is below it is read."""

import gzip
import io
import struct
import tracemalloc
import zipfile
from collections import Counter

import openpyxl
import pytest

from detect import limits
from extract.markup.tree import Oversized, parse
from extract.toml_text import parse_toml
from flux.errors import UsageError
from flux.inputs.export_records import public_records
from flux.inputs.wxr import is_export, read_exports
from flux.pipeline.export_intake import check_export
from flux.rule_files import read_toml_text
from flux.search.cql_parser import parse_cql
from flux.warc.wacz import holds_archives, unpacked_records
from seeds.dumps import read_dump
from seeds.failures import BadFile
from seeds.lists import Rejected, read_list
from seeds.rows import read_rows
from tests.archives import pack, record, response
from tests.flux.pipeline.test_sources import comment, export, item

URL = "http://anna.example/"
MEBIBYTE_OF_LINES = gzip.compress(b"a\n" * 2**19)


def zipped(content, name="member", times=1, method=zipfile.ZIP_DEFLATED):
    for _ in range(times):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", method) as archive:
            archive.writestr(name, content)
        content = file.getvalue()
    return content


def attributes(count):
    return " ".join(f'a{n}="1"' for n in range(count))


def listed(content):
    return list(read_list(io.BytesIO(content)))


def dumped(content):
    return list(read_dump(io.BytesIO(content), lambda head, stream: None))


def exported(folder, text):
    (path := folder / "blog.xml").write_text(text)
    [blog], left_out = check_export(path, "blog.xml"), Counter()
    records = [
        each.post["id"]
        for _, elements in read_exports(path, "blog.xml")
        for each in public_records(blog, elements, left_out, ["post"])
    ]
    return records, left_out["oversized"]


def test_a_line_is_read_up_to_the_limit(tmp_path):
    longest = f"{URL} #".ljust(limits.MAX_LINE, "a").encode()
    assert listed(longest) == listed(longest + b"\r\n") == [URL]
    with pytest.raises(BadFile, match="too long a line 2: the limit is 4,000,000"):
        listed(b"\n" + longest + b"a")
    (path := tmp_path / "rules.toml").write_bytes(longest + b"a")
    with pytest.raises(UsageError, match=r"rules\.toml has too long a line"):
        read_toml_text(path)


@pytest.mark.parametrize("read", [listed, dumped])
def test_all_layers_of_compression_count_together(read):
    lines = MEBIBYTE_OF_LINES * 40
    for content in (lines, gzip.compress(lines), zipped(lines)):
        with pytest.raises(BadFile, match="expands to more than 500 times"):
            read(content)
    assert read(gzip.compress(f"{URL} #{'a' * 2**20}".encode())) == [URL]


@pytest.mark.parametrize("read", [listed, dumped])
def test_archives_within_archives(read):
    assert read(zipped(URL, times=limits.MAX_ARCHIVES)) == [URL]
    with pytest.raises(BadFile, match="nested more than 3 deep"):
        read(zipped(URL, times=limits.MAX_ARCHIVES + 1))


def test_wacz_within_itself_or_swollen():
    def read(content):
        return list(unpacked_records(io.BytesIO(content)))

    wacz = zipped(pack([record(URL, response(b"<p>Tea"))]), "a.warc.gz")
    assert [each.addressable for each in read(zipped(wacz, "a.wacz", times=2))] == [False]
    [damage] = read(zipped(wacz, "a.wacz", times=3))
    assert "nested more than 3 deep" in damage.cause
    [damage] = read(zipped(bytes(limits.MAX_BYTES + 1), "a.warc"))
    assert "expands to more than" in damage.cause


def test_quotation_marks_that_never_close():
    table = io.BytesIO(b"url,title\n" + b'x","y\n' * 5000)
    with pytest.raises(BadFile, match="unpaired quotation marks"):
        list(read_rows(table, is_header=lambda cells: "url" in cells))


@pytest.mark.parametrize("count", [limits.MAX_ATTRIBUTES + 1, 50_000])
def test_too_many_attributes(count, tmp_path):
    with pytest.raises(Oversized, match="1,000 attributes"):
        parse(f"<p {attributes(count)}>Tea")
    with pytest.raises(BadFile, match="1,000 attributes"):
        listed(f"<opml><outline {attributes(count)}/></opml>".encode())
    with pytest.raises(UsageError, match=r"blog\.xml .* 1,000 attributes"):
        exported(tmp_path, export(f"<item {attributes(count)}/>"))


def test_what_only_looks_like_attributes_is_not_counted():
    root = parse(f"<script>a<b {attributes(50_000)}</script><p {attributes(1000)}>Tea")
    assert len(root.find(".//p").attrib) == limits.MAX_ATTRIBUTES


def test_too_many_elements():
    with pytest.raises(Oversized, match="1,000,000 elements"):
        parse(f"<br {attributes(100)}>" * (limits.MAX_NODES // 100))


def test_an_export_may_be_one_long_line(tmp_path):
    posts = (item(n, "a" * 2**20).strip() for n in range(1, 6))
    assert exported(tmp_path, export(*posts)) == ([1, 2, 3, 4, 5], 0)


def test_patterns_swell_neither_a_post_nor_an_export(tmp_path):
    pattern = item(1000, f"<!-- {'a' * 9000} -->", post_type="wp_block")
    use = '<!-- wp:block {"ref":1000} /-->'
    assert exported(tmp_path, export(pattern, item(1, use * 200), item(2, use))) == ([2], 1)
    pattern = item(1000, "a" * 90_000, post_type="wp_block")
    kept, oversized = exported(
        tmp_path, export(pattern, *(item(n, use * 11) for n in range(1, 71)), item(71, "Tea"))
    )
    assert oversized
    assert kept[-1] == 71


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ y = 1, {} = 1 }}"])
def test_long_keys_in_toml(form):
    assert parse_toml(form.format(".".join("a" * limits.MAX_KEY_PARTS)))
    with pytest.raises(ValueError, match="nested too deeply"):
        parse_toml(form.format(".".join("a" * (limits.MAX_KEY_PARTS + 1))))


def test_a_zip_file_of_an_unknown_version(tmp_path):
    content = bytearray(zipped(URL))
    content[content.index(b"PK\x01\x02") + 6] = 255
    (path := tmp_path / "blog.zip").write_bytes(content)
    assert not is_export(path)
    assert not holds_archives(path)
    with pytest.raises(BadFile, match="version"):
        listed(content)


def test_long_runs_that_once_took_quadratic_time(tmp_path):
    [host] = listed(f"http://{'é' * 7000}.example/".encode())
    assert isinstance(host, Rejected)
    assert all(isinstance(each, Rejected) for each in listed(b"x;" * 20_000))
    post = item(1, "Tea", comment(1, "Yes", author="a" * 100_000))
    assert exported(tmp_path, export(post)) == ([1], 0)
    with pytest.raises(UsageError, match="not valid"):
        parse_cql(f'"{"[[:" * 10_000}"')


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_member_gives_no_more_than_the_size_that_it_states(method):
    lines = "".join(f"{URL}{n}/\n" for n in range(9000))
    assert dumped(zipped(lines, method=method)) == lines.split()
    content = bytearray(zipped(bytes(2**24), "a.warc", method=method))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 1000)
    tracemalloc.start()
    try:
        with pytest.raises(BadFile, match="does not match its size"):
            listed(content)
        [damage] = unpacked_records(io.BytesIO(content))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "does not match its size" in damage.cause
    assert peak < 2**24


def test_gzip_within_a_zip_file_gets_no_allowance_of_its_own(tmp_path):
    """Each member alone is far below the size up to which any growth is harmless."""
    path, filler = tmp_path / "blog.zip", f"<!-- {'a' * 2**20} -->"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for n in range(3):
            archive.writestr(f"{n}.xml.gz", gzip.compress(export(filler * 15).encode()))
    assert is_export(path)
    with pytest.raises(UsageError, match="expands to more than"):
        check_export(path, "blog.zip")
    records = pack([record(URL, response(b"a" * 2**20))]) * 40
    *_, damage = unpacked_records(io.BytesIO(zipped(records, "a.warc.gz")))
    assert "expands to more than" in damage.cause


def workbook(old, new):
    """One whose only cell has `URL`, with a change to its XML."""
    book, plain, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active["A1"] = URL
    book.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).decode().replace(old, new))
    return changed.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("<row ", lambda: f"<row {attributes(1001)} ", "1,000 attributes"),
        ("<sheet ", lambda: f"<sheet {attributes(500_000)} ", "a tag of more than"),
        (URL, lambda: "a" * (limits.MAX_BYTES + 1), "a row of more than 32 MiB"),
        ("</row>", lambda: f"<c {attributes(999)}/>" * 1001 + "</row>", "1,000,000 elements"),
        ("</row>", lambda: "<c>" * 3000, "nested more than"),
        ("<worksheet ", lambda: '<!DOCTYPE a [<!ENTITY b "c">]><worksheet ', "DOCTYPE"),
    ],
)
def test_a_workbook_past_a_limit(old, new, complaint):
    assert listed(workbook(old, old)) == [URL]
    with pytest.raises(BadFile, match=f"is a workbook with .*{complaint}"):
        listed(workbook(old, new()))
