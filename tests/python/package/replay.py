"""Calls the function for each line of a list of pinned digests, with Python's types for values."""

import ast
import functools
import shlex

import lockstep

LETTERS = {"n": "iterations"}


def value_of(word):
    try:
        return ast.literal_eval(word)
    except (ValueError, SyntaxError):
        return word


def call(line):
    words = shlex.split(line)
    count = 2 if words[0] in ("gauge", "sparse", "potts", "md", "inflation") else 1
    function = functools.reduce(getattr, [w.replace("-", "_") for w in words[:count]], lockstep)
    positional, named, keyword = [], {}, None
    for word in words[count:]:
        if word.startswith("-"):
            name, _, switch = word.lstrip("-").partition("=")
            keyword = name.replace("-", "_")
            keyword = LETTERS.get(keyword, keyword)
            named[keyword] = switch != "false"
        elif keyword:
            named[keyword], keyword = value_of(word), None
        else:
            positional.append(word)
    return function(*positional, **named, quiet=True)
