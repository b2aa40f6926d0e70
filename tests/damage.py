"""Seeded damage to files, and what every reader owes its user in return."""

import copy
import random

import yaml

from pdffit.errors import InputError

VALUES = [None, "", "x", "${x}", "1.2.3-4", -1, 0, 1e300, float("nan"), float("inf"), True]
VALUES += [[], {}, [[1]], ["x"], {"x": 1}, {1: 1}]
WORDS = [
    "",
    "0",
    "-1",
    "1e300",
    "1e-300",
    "nan",
    "inf",
    "x",
    "#",
    '"',
    "%",
    "\n",
    "2020-13-45",
    "*a",
]


def _places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from _places(node[key])


def structures(content, count):
    """Copies of nested lists and mappings, each with one entry removed or replaced."""
    rng = random.Random(0)
    for _ in range(count):
        node, key = rng.choice(list(_places(damaged := copy.deepcopy(content))))
        if rng.random() < 0.2:
            del node[key]
        else:
            node[key] = rng.choice(VALUES)
        yield damaged


def yaml_texts(text, count):
    return map(yaml.safe_dump, structures(yaml.safe_load(text), count))


def texts(text, count, separator=","):
    """Copies of a text, each cut short or with one cell replaced."""
    rng = random.Random(0)
    for _ in range(count):
        rows = [line.split(separator) for line in text.splitlines()]
        row = rng.choice(rows)
        row[rng.randrange(len(row))] = rng.choice(WORDS)
        cut = text[: rng.randrange(len(text))]
        yield cut if rng.random() < 0.1 else "\n".join(map(separator.join, rows))


def survivors(path, contents, read, *named):
    """What `read` gives with each content in the file. A refusal is one line that names a place."""
    whole, results, refused = path.read_bytes(), [], 0
    for content in contents:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            results.append(read())
        except InputError as error:
            assert any(name in str(error) for name in named or [path.name]), content
            assert "\n" not in str(error), content
            refused += 1
    path.write_bytes(whole)
    assert refused
    return results
