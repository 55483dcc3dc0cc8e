from everyagent.__main__ import main_for


def main() -> None:
    main_for("hermes")
