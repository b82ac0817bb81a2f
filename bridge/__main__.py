"""The `askbridge` command."""


def main() -> None:
    from bridge.cli.main import app

    app(prog_name="askbridge")


if __name__ == "__main__":
    main()
