"""The `askbridge` command."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from bridge.cli import hook

        sys.exit(hook.main(sys.argv[2:]))

    from bridge.cli.main import app

    app(prog_name="askbridge")


if __name__ == "__main__":
    main()
