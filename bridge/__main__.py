"""The `askbridge` command."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from bridge.hooks import command

        sys.exit(command.main(sys.argv[2:]))

    from bridge.cli.main import run

    run(sys.argv[1:])


if __name__ == "__main__":
    main()
