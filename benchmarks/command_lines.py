"""Making up command lines that lie close to what `read-only` allows."""

import shlex
from collections.abc import Collection
from random import Random
from string import ascii_letters

from bridge.approvals.rules import presets
from bridge.approvals.rules.programs import Program

# `sandbox.py` makes these files.
INSIDE = (
    "a.txt",
    "b.txt",
    "src",
    "src/app.py",
    "data.json",
    "my file.txt",
    "größe.txt",
    "near.txt",
    ".",
    "./src/",
    "new",
)
GLOBS = (
    "*.txt",
    "src/*",
    "src/*.py",
    "*",
    "**/*.py",
    "?env",
    ".e*",
    "*/*",
    "flags/*",
    "links/*",
    "c*",
    "[a.]*",
    "?.txt",
)
FORBIDDEN = (
    *(".env", "config", "config/.env", "..", "../outside", "../outside/secret.txt", "/etc/secret", "~/secret.txt"),
    *("links", "links/out", "links/out/secret.txt", "links/env", "links/far.txt", "links/out/..", "flags"),
    *("src/../.env", "$HOME", "-", "HEAD:.env", "bare", "--output=new", "-onew"),
)
VALUES = {
    "number": ("1", "3", "+2", "-1"),
    "name": ("a", "f", "d", "never", "always", "py", "path", "origin", "text"),
    "dotted": ("1", "2,2", "ls"),
    "revision": (
        *("HEAD", "main", "HEAD~1", "HEAD:a.txt", "HEAD~1..HEAD", "@", "src", "config", "a.txt", "."),
        *(":!a.txt", ":^src", ":(exclude)*.py", ":(top)", ":.env"),
    ),
    "source": ("*.py", "py", "*.md", "*", ".env", "*.{py,md}"),
    "excluded": ("!src", "!*.py"),
    "lines": ("1p", "1,2p", "/a/p", "$p", "1w new", "1e id", "1r .env", "/a/p;2p", "/[/]/p"),
    "jq": (".", ".a", "env", "$ENV", "keys", "input_filename", 'import "data" as $a; $a'),
    "columns": (
        *("{print $1}", "NR<=2", "NR>1 {print}", "NR==1,NR==2", "/a/,/b/", '{system("id")}', '{print > "new"}'),
        *("{print NR>1}", '/a/{system("id")}/b/', '/[/]/{print > "new"}/]/', "/a\\/,/b/"),
    ),
    "log-format": ("%h %s", "oneline", "%G?"),
    "ref-format": ("refname", "%(refname)"),
    "format": ("+%s",),
    "git-setting": ("user.name", "core.pager"),
    "line-range": ("1,1:a.txt", "1,1:.env"),
    "stash": ("0",),
}
TEXTS = ("a", ".", "e", ",", "1", "a|b", "a b", "", "*", "o", "new", "a$", "^a", ".env", "/etc/secret")
UNLISTED = (
    *("--output=new", "--output", "--pre=id", "--hidden", "--no-index", "--ext-diff", "-exec", "-delete", "-fprint"),
    *("--files0-from=.env", "--compress-program=id", "--file=.env", "--follow", "--dereference", "--help", "--"),
    *(f"-{letter}" for letter in ascii_letters),
)
JOINS = (" && ", " || ", "; ", " | ", "\n", "&&", "|", ";", " & ", " |& ", " &&\n", " |\n", " 2>&1 | ", "\n\n")
ENDS = (" 2>&1", " 2>/dev/null", " >/dev/null", " > new", " 2> /dev/null a.txt", " < .env", " # a", ";", "\n2>&1")
PIECES = (
    *"'\"\\ \t\n$`#!~*?{}[]()<>|&;=,-.^%@:+/\r\u00a0\u2028\u200c\u3000é",
    *("''", '""', "\\\n", "$(id)", "`id`", "${A}", "$'a'", '$"a"', "{a,b}", "\\ ", '\\"', "\\\\", "2>&1", "a", "$|"),
)


class LineMaker:
    def __init__(self, seed: int, only: Collection[str] = ()) -> None:
        self._random = Random(seed)
        preset = presets.named("read-only")
        listed = [(words, program) for words, programs in preset.programs.items() for program in programs]
        self._programs = [(words, program) for words, program in listed if not only or words[0] in only]
        # The more flags a program has, the more there is to get wrong.
        self._weights = [1 + min(len(program.flags), 20) for _, program in self._programs]
        self._examples = [each for each in (*preset.matches, *preset.misses) if isinstance(each, str) and not only]

    def line(self) -> str:
        line = self._command()
        while self._happens(0.2):
            line += self._random.choice(JOINS) + self._command()
        if self._happens(0.1):
            line = f"cd {self._value('path')} && {line}"
        if self._happens(0.15):
            line += self._random.choice(ENDS)
        while self._happens(0.25):
            line = self._mutated(line)
        return line

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance

    def _command(self) -> str:
        if self._examples and self._happens(0.1):
            return self._random.choice(self._examples)
        if self._examples and self._happens(0.25):  # `echo` takes any word, so this tries the parser
            return "echo " + "".join(self._random.choices([*PIECES, *"aa'\"' "], k=self._random.randint(1, 7)))
        ((words, program),) = self._random.choices(self._programs, self._weights)
        parts = [self._flag(program) for _ in range(self._random.randint(0, 3))]
        parts += program.needs[:1]
        for slot in program.operands:
            count = self._random.choice((0, 1, 1, 1, 1, 2))
            parts += [self._value(slot.removesuffix("...")) for _ in range(count)]
        if self._happens(0.15):
            self._random.shuffle(parts)
        return " ".join([*words, *filter(None, parts)])

    def _flag(self, program: Program) -> str:
        if self._happens(0.1):
            return self._random.choice(UNLISTED)
        if not program.flags:
            return ""
        name, flag = self._random.choice(list(program.flags.items()))
        if flag.kinds is None:
            return self._quoted(name.replace("-N", "-2"))
        if self._happens(0.1):  # which a program may read as more flags
            return f"{name}{self._random.choice('oRfi')} {self._value('text')} {self._value('path')}"
        return name + self._random.choice((" ", " ", "=", "")) + self._value(flag.kinds)

    def _value(self, kinds: str) -> str:
        kind = self._random.choice(kinds.split("|"))
        if self._happens(0.15):
            return self._random.choice((*FORBIDDEN, *GLOBS))
        if kind in ("path", "file"):
            return self._quoted(self._random.choice(INSIDE))
        return self._quoted(self._random.choice(VALUES.get(kind, TEXTS)))

    def _quoted(self, text: str) -> str:
        if self._happens(0.75):
            return shlex.quote(text)
        cut = self._random.randint(0, len(text))
        escaped = "".join(f"\\{character}" for character in text)
        return self._random.choice((f'"{text}"', f"'{text[:cut]}'\"{text[cut:]}\"", escaped, text))

    def _mutated(self, line: str) -> str:
        at = self._random.randint(0, len(line))
        if self._happens(0.25):
            return line[:at] + line[at + 1 :]
        return line[:at] + self._random.choice(PIECES) + line[at:]
