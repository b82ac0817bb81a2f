"""askbridge's folders in the user's home.

`platformdirs` takes longer to load than all the rest of a hook. So the usual case on Linux is worked out here.
"""

import os
import sys

_NAME = "askbridge"


def config() -> str:
    if found := _on_linux("XDG_CONFIG_HOME", ".config"):
        return found
    from platformdirs import user_config_dir

    return user_config_dir(_NAME, appauthor=False)


def data() -> str:
    if found := _on_linux("XDG_DATA_HOME", ".local/share"):
        return found
    from platformdirs import user_data_dir

    return user_data_dir(_NAME, appauthor=False)


def _on_linux(variable: str, in_home: str) -> str | None:
    if sys.platform != "linux" or "ANDROID_ROOT" in os.environ:
        return None
    base = os.environ.get(variable) or os.path.join(os.environ.get("HOME", ""), in_home)
    if os.path.isabs(base) and base == base.strip():
        return os.path.join(base, _NAME)
    return None
