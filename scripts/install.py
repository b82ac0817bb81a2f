"""Install into the environment of the Python that runs this, with uv where it can and otherwise with pip.

    .venv/bin/python scripts/install.py -c constraints.txt -e .

uv is several times quicker, but it does not read pip's settings. They are translated here, so that both use the same
indexes and certificates. They go to uv in its environment, since an index's URL may hold a password.
"""

import ast
import os
import subprocess
import sys
import sysconfig
from collections.abc import Mapping

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
UV = os.path.join(sysconfig.get_path("scripts"), "uv")
SECTIONS = ("global", "install", ":env:")  # of pip's settings. A later one outranks an earlier one
UV_VARIABLES = {
    "index-url": ["UV_INDEX_URL"],
    "extra-index-url": ["UV_EXTRA_INDEX_URL"],
    "find-links": ["UV_FIND_LINKS"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "constraint": ["UV_CONSTRAINT"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"],
    "timeout": ["UV_HTTP_TIMEOUT"],
    "default-timeout": ["UV_HTTP_TIMEOUT"],
}
LISTS = {"extra-index-url": " ", "find-links": ",", "trusted-host": " ", "constraint": " "}  # with uv's separator
# These do not change what is installed, or from where. With any other setting, pip does the work.
HARMLESS = {
    "break-system-packages",
    "cache-dir",
    "config-file",
    "disable-pip-version-check",
    "no-cache-dir",
    "no-color",
    "no-input",
    "progress-bar",
    "quiet",
    "require-virtualenv",
    "retries",
    "root-user-action",
}
KEPT_UV_VARIABLES = ("UV_CACHE_DIR", "UV_NO_CACHE", "UV_LINK_MODE")  # the others could name another index


def main(wanted: list[str]) -> int:
    if _install_with_uv(wanted):
        return 0
    print("Installing with pip, which takes longer.", flush=True)
    return subprocess.call([*PIP, "install", "--quiet", *wanted])


def _install_with_uv(wanted: list[str]) -> bool:
    listed = subprocess.run([*PIP, "config", "list"], capture_output=True, text=True)
    if listed.returncode != 0:
        return False
    environment = uv_environment(pip_settings(listed.stdout), os.environ)
    if environment is None:
        return False
    if sys.dont_write_bytecode:  # otherwise the first start compiles the few modules that it needs
        environment["UV_COMPILE_BYTECODE"] = "1"
    get_uv = [*PIP, "install", "--quiet", "-c", "constraints.txt", "--only-binary", "uv", "uv"]
    install = [UV, "pip", "install", "--quiet", "--python", sys.executable, *wanted]
    return _succeeds(get_uv, os.environ) and _succeeds(install, environment)


def _succeeds(command: list[str], environment: Mapping[str, str]) -> bool:
    """Run it in silence. If its failure matters, pip meets it too and says why."""
    try:
        return subprocess.run(command, env=environment, stderr=subprocess.DEVNULL).returncode == 0
    except OSError:
        return False


def pip_settings(listed: str) -> dict[str, str]:
    """Read what `pip config list` prints, and give the settings that `pip install` would use."""
    settings = {}
    for section in SECTIONS:
        for line in listed.splitlines():
            if line.startswith(f"{section}."):
                name, _, value = line.removeprefix(f"{section}.").partition("=")
                settings[name] = ast.literal_eval(value)
    return {name: value for name, value in settings.items() if value}


def uv_environment(settings: Mapping[str, str], inherited: Mapping[str, str]) -> dict[str, str] | None:
    """Give the environment in which uv does as pip would, or None if a setting cannot be translated."""
    if settings.keys() - UV_VARIABLES.keys() - HARMLESS:
        return None
    environment = {name: value for name, value in inherited.items() if not name.startswith("UV_")}
    environment |= {name: inherited[name] for name in KEPT_UV_VARIABLES if name in inherited}
    environment["UV_NO_CONFIG"] = "1"
    environment["UV_SYSTEM_CERTS"] = "1"
    environment["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # pip's way: it looks in every index
    if bundle := inherited.get("REQUESTS_CA_BUNDLE") or inherited.get("CURL_CA_BUNDLE"):
        environment["SSL_CERT_FILE"] = bundle
    for name, value in settings.items():
        if name in LISTS:
            value = LISTS[name].join(value.split())
        for variable in UV_VARIABLES.get(name, []):
            environment[variable] = value
    return environment


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
