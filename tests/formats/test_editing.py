"""Adding to a user's file and taking it out again gives back every byte."""

import copy

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everyagent.formats import blocks, frontmatter, structured
from everyagent.formats.text import ParseError
from everyagent.support.errors import UserError

FILES = {
    "json": [
        "{}\n",
        "{ }\n",
        "{\n}\n",
        '{"a":1,"s":{},"l":[]}\n',
        '{\n\t// note\n\t"a": 1, /* why */\n\t"s": {\n\t\t"x": {"k": [1, 2,],},\n\t},\n\t"l": ["u",],\n}\n',
        '// head\n{\n    "s": { // none yet\n    },\n'
        '    "l": [\n        "u" // mine\n    ],\n    "a": "//" // end\n}\n',
    ],
    "toml": [
        "",
        "# only a comment\n",
        'a = 1  # why\nb.c = "x"\nl = ["u"]\n',
        "l = [\n  'u', # mine\n]\n\n[s.x]\n# slow\nk = 45.0\n\n[other]\nt = '''\n[s.y]\n'''\n\n\n",
        'l = []\ns = { x = { k = 1 } }\nd = 1979-05-27 07:32:00\n[[hooks]]\ne = "a"\n[hooks.sub]\nf = nan\n',
        's.x.k = 1\n["odd key"]\n"a.b" = """x\\""""\n',
    ],
    "yaml": [
        "",
        "# only a comment\n",
        "---\na: 1 # why\nl:\n- u\n# after\n",
        "l:\n    - 'u'  # mine\ns:\n    x: {k: 1}\ntext: |\n    long\n\n# end\n",
        "l: [u,  v]\ns: {}\nbase: &b {k: 1}\ncopy: *b\n",
    ],
}
STYLES = {
    "plain": lambda t: t,
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "bom": lambda t: "\ufeff" + t,
    "unended": lambda t: t.removesuffix("\n") if not t.endswith("\n\n") else t,
}
CASES = [
    (f"f.{kind}", style(t).encode()) for kind, all in FILES.items() for t in all for style in STYLES.values()
]

words = st.text(st.characters(codec="utf-8"), max_size=12) | st.sampled_from(
    ['a: "b" # c', "*x\n", "'''", "no"]
)
values = st.recursive(
    words | st.booleans() | st.integers(-9, 9),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=2) | st.dictionaries(words, inner, min_size=1, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(CASES), values, words, st.permutations(range(4)))
def test_adding_then_removing_in_any_order_restores_the_bytes(case, value, word, order):
    path, original = case
    start = structured.read(original, path)

    def with_additions(chosen):
        table = copy.deepcopy(start)
        for n in sorted(chosen):
            if n < 2:
                table.setdefault("s", {})[f"ours{n}"] = {"v": value}
            elif n == 2:
                table.setdefault("l", []).append("ours" + word)
            else:
                table["top"] = word
        return table

    data = original
    for chosen in [order[:1], order[:3], order, order[1:], order[3:], []]:
        data = structured.write(data, path, with_additions(chosen))
        if b"\r\n" in original:
            assert b"\n" not in data.replace(b"\r\n", b"")
    assert data == original


@pytest.mark.parametrize("original", FILES["json"])
def test_an_independent_parser_reads_our_json_edits(original):
    wanted = json5.loads(original) | {"new": {"k": ["v"]}}
    assert json5.loads(structured.write(original.encode(), "f.json", wanted).decode()) == wanted


def test_a_changed_value_leaves_its_neighbours_alone():
    before = b'[s.x]\n# slow\ncommand = "node" # why\nargs = ["a"]\n'
    after = structured.write(before, "f.toml", {"s": {"x": {"command": "bun", "args": ["a", "b"], "n": 1}}})
    assert after == b'[s.x]\n# slow\ncommand = "bun" # why\nargs = ["a", "b"]\nn = 1\n'


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("f.json", '{\n"a": 1\n"b": 2}', "f.json:3: not valid JSON"),
        ("f.json", '{\n"a": 1,\n"a": 2}', "f.json:3: 'a' is set twice"),
        ("f.toml", "a = 1\rb = 2\r", "bare CR"),
        ("f.toml", "a =\u00a01\n", "f.toml:1: .* no-break space"),
        ("f.json", "[]", "f.json:1: expected keys"),
        ("f.json", '{"a":' * 5000 + "1" + "}" * 5000, "nested more than 64"),
        ("f.json", "/* " * 100_000, "f.json:1: not valid JSON"),
        ("f.toml", "a = 1\nb =\n", "f.toml:2: not valid TOML"),
        ("f.toml", "a = " + "[" * 5000, "nested more than 64"),
        ("f.yaml", "a: 1\n b: 2\n", "f.yaml:2: not valid YAML"),
        ("f.yaml", "a: " + "[" * 100_000, "nest"),
        ("f.yaml", "a: &a [*a]", "circular"),
        (
            "f.yaml",
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "too far",
        ),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_named_with_its_line(path, content, message):
    with pytest.raises(UserError, match=message):
        structured.read(content.encode(), path)


@pytest.mark.parametrize("style", STYLES.values())
@pytest.mark.parametrize("original", ["", "# Mine\n", "# Mine\n\n\n"])
def test_adding_then_removing_blocks_restores_the_bytes(style, original):
    data = start = style(original).encode()
    for wanted in [{"a": "one\n"}, {"a": "two\n", "b": "x\n"}, {"b": "x\n"}, {}]:
        data = blocks.write(data, "f.md", wanted)
        assert blocks.read(data, "f.md") == wanted
    assert data == start


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("description: Use when: tests fail", "Use when: tests fail"),
        ("description: Use when: tests\n  fail twice", "Use when: tests fail twice"),
        ('description: "Quoted" and more', '"Quoted" and more'),
        ("description: >\n  folded\n  text", "folded text\n"),
        ("argument-hint: [number]", "[number]"),
        ("argument-hint: [a] [b]", "[a] [b]"),
        ("name: 2024", "2024"),
        ("globs: *.ts", "*.ts"),
        ("globs: [*.ts, src/*.{a,b}]", ["*.ts", "src/*.{a,b}"]),
    ],
)
def test_front_matter_without_quotes_is_read_as_its_author_meant(line, value):
    document = frontmatter.read(f"---\n{line}\nn: 1\n---\nBody\n".encode(), "f.md")
    assert document == frontmatter.Document({line.split(":")[0]: value, "n": 1}, "Body")


PLAIN_WORDS = st.sampled_from(["a", "Use", "no", "On", "NULL", "y", "e1", " ", "  ", "\r", "\t", "é", "\x85"])
PLAIN_VALUES = st.lists(PLAIN_WORDS | st.sampled_from([*"#:-?,[]{}&*!|>'\"%@`~=<.\\"]), max_size=5).map(
    "".join
)


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["name", "on", "y", "a-b"]), PLAIN_VALUES), min_size=1, max_size=2))
def test_plain_front_matter_means_what_pyyaml_says(pairs):
    text = "".join(f"{key}: a{value}\n" if key == "name" else f"{key}: {value}\n" for key, value in pairs)
    try:
        expected = structured.parse(text, structured.format_of(".yaml"))
    except ParseError:
        expected = None
    assert frontmatter._parse_or_none(text) == expected
