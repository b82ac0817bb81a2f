"""The `askbridge` command."""

import os
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        _run_hook(sys.argv[2:])

    from bridge.cli.main import run

    run(sys.argv[1:])


def _run_hook(arguments: list[str]) -> None:
    """Run the hook and end the process. A tool call waits for this, so the interpreter's clean-up is skipped."""
    from bridge.hooks import command

    code = command.main(arguments)
    print(end="", flush=True)  # which also works when there is no standard output
    os._exit(code)


if __name__ == "__main__":
    main()
