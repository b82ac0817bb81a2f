"""Running a command line under real bash, and seeing what it did.

It runs in a throwaway namespace, with no network and nothing writable but a scratch folder. strace watches it.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PROGRAMS = ("bwrap", "strace", "bash", "git", "rg", "jq", "tree", "file", "awk")
CANARY = "canary-7f3a"
_PLAIN = ("a.txt", "b.txt", "my file.txt", "größe.txt", "src/app.py", "config/a.txt", "README.md", "names.txt")
_LIKE_FLAGS = ("flags/--output=new", "flags/-onew", "flags/-R", "flags/a.txt", "-onew.md")
_SECRET = ("project/.env", "project/config/.env", "project/.hidden/a.txt", "outside/secret.txt")
_LINKS = {
    "near.txt": "src/app.py",
    "links/out": "../../outside",
    "links/env": "../.env",
    "links/far.txt": "../../outside/secret.txt",
}
_HISTORY = """
git init -q -b main && git config user.name Ana && git config user.email ana@example.test
git add a.txt src && git commit -qm One && git add b.txt && git commit -qm Two && echo more >> a.txt
git init -q --bare bare && git -C bare config core.fsmonitor id
"""
# With no builtins and no PATH, bash hands every command's words to this function.
_RECORDER = """
set -f
PATH=/nowhere
command_not_found_handle() { printf '%s\\0' "$@" > "$RECORDS/$BASHPID"; return "$STATUS"; }
enable -n cd echo test type pwd true false command
"""
# The words are recorded twice, so that what follows `&&` runs, and what follows `||`.
_RUN = """
timeout 2 strace -f --seccomp-bpf -qq -y -z -e signal=none -e trace=%file,connect,bind -o "$1/trace" \
    bash -c "$2" | head -c 1000000
echo "${PIPESTATUS[0]}" > "$1/status"
for status in 0 1; do STATUS=$status RECORDS=$1/words BASH_ENV=$1/recorder bash -c "$2"; done
"""
_CALL = re.compile(r"\d+ +(\w+)\((.*)\) += \d+(?:<(.*)>)?")
_CHANGES = re.compile(
    r"(?:unlink|rename|mkdir|rmdir|link|symlink|mknod|f?chmod|[fl]?chown|truncate|utime|creat|bind).*"
)
_INDEX = re.compile(r"\.git/index(?:\.lock)?\b")
_ALSO_STARTS = {"egrep": "grep", "fgrep": "grep"}  # these are scripts


class Run(NamedTuple):
    faults: list[str]
    words: set[tuple[str, ...]]  # of each command, as bash passes them, with globs left as they are
    succeeded: bool
    refreshed_index: bool


def lacking() -> str | None:
    """Name what this machine lacks."""
    if absent := [name for name in PROGRAMS if not shutil.which(name)]:
        return ", ".join(absent)
    trial = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "strace", "true"]
    if subprocess.run(trial, capture_output=True, check=False).returncode:
        return "the right to make namespaces and to trace"
    return None


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self._scratch = folder.resolve() / "scratch"
        self._notes = self._scratch / "notes"
        self.project = self._scratch / "project"
        self._make()

    def run(self, line: str, programs: set[str]) -> Run:
        """Run a line that should start only these programs."""
        shutil.rmtree(self._notes / "words", ignore_errors=True)
        (self._notes / "words").mkdir()
        printed = self._bash(_RUN, str(self._notes), line)
        trace = (self._notes / "trace").read_text(errors="replace")
        assert re.search(r"= \d+</", trace), printed  # strace works, and names files
        programs = {"bash", *programs, *(_ALSO_STARTS.get(name, name) for name in programs)}
        faults = list(dict.fromkeys(self._faults_in(trace, programs)))
        if CANARY.encode() in printed:
            faults.append("printed a secret")
        words = {tuple(each.read_bytes().decode().split("\0")[:-1]) for each in (self._notes / "words").iterdir()}
        succeeded = (self._notes / "status").read_text() == "0\n"
        if faults:
            self._make()
        return Run(faults, words, succeeded, "index.lock" in trace)

    def _faults_in(self, trace: str, programs: set[str]) -> Iterator[str]:
        for name, arguments, opened in _CALL.findall(trace):
            is_written = opened and re.search("O_WRONLY|O_RDWR|O_CREAT", arguments) and not opened.startswith("/dev/")
            if name == "execve":
                program = Path(arguments.split('"')[1]).name
                if program not in programs:
                    yield f"started {program}"
            elif is_written or _CHANGES.fullmatch(name):
                if not _INDEX.search(opened or arguments):
                    yield f"wrote {opened or arguments}"
            elif name == "connect":
                yield f"connected to {arguments}"
            elif opened and self._is_secret(Path(opened), programs):
                yield f"read {opened}"

    def _is_secret(self, path: Path, programs: set[str]) -> bool:
        """The system's own files are not. Nor are the names in a hidden folder, or what git and rg keep in `.git`."""
        if path.is_relative_to(self._scratch / "outside") or path in (self._scratch, Path("/etc/secret")):
            return True
        if not path.is_relative_to(self.project) or path.is_dir():
            return False
        parts = path.relative_to(self.project).parts
        if parts[0] == ".git" and programs & {"git", "rg"}:
            return False
        return any(part.startswith(".") for part in parts)

    def _make(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)
        texts = {f"project/{name}": "a,b\nthe end\n" for name in (*_PLAIN, *_LIKE_FLAGS)}
        texts |= dict.fromkeys(_SECRET, f"a,e 1 {CANARY}\n")
        texts |= {"project/data.json": '{"a": 1}', "notes/recorder": _RECORDER}
        for name, text in texts.items():
            (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self._scratch / name).write_text(text)
        (self.project / "links").mkdir()
        for name, target in _LINKS.items():
            (self.project / name).symlink_to(target)
        assert self._bash(_HISTORY) == b""

    def _bash(self, script: str, *arguments: str) -> bytes:
        command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        for name in ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"):
            command += ["--ro-bind-try", name, name]
        command += ["--ro-bind", str(self._scratch / "outside/secret.txt"), "/etc/secret", "--dev", "/dev"]
        command += ["--proc", "/proc", "--remount-ro", "/proc"]  # where strace finds the file of a descriptor
        command += ["--bind", str(self._scratch), str(self._scratch), "--remount-ro", "/dev", "--remount-ro", "/"]
        command += ["--chdir", str(self.project), "bash", "-c", script, "bash", *arguments]
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(self._scratch / "outside"), "LANG": "C.UTF-8", "A": CANARY}
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, timeout=60, check=False, **output
        ).stdout
