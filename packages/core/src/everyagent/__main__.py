"""The program's entry point."""

import gc
import os
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # Windows would give a pipe its old code page.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    if os.name == "nt":  # Or a `git.exe` that came with a clone would be started before the PATH's.
        os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    # Hosts call `hook` on every step of an agent, so it is served before the command line library loads.
    match sys.argv[1:]:
        case ["hook", "git", name, *arguments] if not name.startswith("-"):
            from everyagent.gate import githook

            sys.exit(githook.run(name, arguments))
        case ["hook", host, kind] | ["hook", host, kind, "--plugin" | "--personal"] if "-" not in (
            host[:1],
            kind[:1],
        ):
            from everyagent.hooks import entry

            status = entry.run(host, kind, plugin="--plugin" in sys.argv, personal="--personal" in sys.argv)
            os._exit(status)  # Tearing the interpreter down would take a tenth of the hook's time.
        case ["hook", host, "stop", payload] if payload.startswith("{"):
            from everyagent.hooks.handlers import handoff

            sys.exit(handoff.notified(host, payload))
    # A command makes many objects and few cycles, so collecting at the usual pace only costs time.
    gc.set_threshold(200_000)
    from everyagent.cli.app import run

    try:
        run()
    finally:
        gc.freeze()


def main_for(host_id: str) -> None:
    """The command of a host package."""
    os.environ["EVERYAGENT_HOST"] = host_id
    main()


if __name__ == "__main__":
    main()
