"""The program's entry point."""

import gc
import os
import sys

# Most commands load these libraries, and uses few of the modules that they import.
_LAZY_IMPORTERS = {
    "everyagent",
    "click",
    "msgspec",
    "typing_extensions",
    "platformdirs",
    "subprocess",
    "inspect",
}


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # On Windows, a pipe would get a legacy code page.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    if os.name == "nt":
        # Otherwise Windows would prefer a `git.exe` that came with the repository to the one on the PATH.
        os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    # A command creates many objects and few cycles, so collecting garbage at the usual pace only costs time.
    gc.set_threshold(200_000)
    _import_on_first_use()
    _exit_if_hook(sys.argv[1:])
    from everyagent.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # This skips the last collection, at exit.


def main_for(host_id: str) -> None:
    """The entry point of a host package's command, such as `everyagent-claude`."""
    os.environ["EVERYAGENT_HOST"] = host_id
    main()


def _import_on_first_use() -> None:
    """Imports take most of a short command's time. Other libraries may rely on theirs happening at once."""
    if sys.version_info >= (3, 15):  # noqa: UP036 - The tests of Windows' behaviour still run on 3.14.
        sys.set_lazy_imports_filter(lambda importer, *_: str(importer).partition(".")[0] in _LAZY_IMPORTERS)
        sys.set_lazy_imports("all")


def _exit_if_hook(arguments: list[str]) -> None:
    """Serves a well-formed `everyagent hook ...` and exits. Hooks run too often to wait for click to load."""
    match arguments:
        case ["hook", "git", name, *hook_arguments] if not name.startswith("-"):
            from everyagent.gate import githook

            os._exit(githook.run(name, hook_arguments))  # It prints only to stderr, which is not buffered.
        case ["hook", host, kind] | ["hook", host, kind, "--plugin" | "--personal"]:
            if host.startswith("-") or kind.startswith("-"):
                return
            from everyagent.hooks import entry

            status = entry.run(host, kind, plugin="--plugin" in arguments, personal="--personal" in arguments)
            os._exit(status)  # Shutting the interpreter down would take a tenth of the hook's time.
        case ["hook", host, "stop", payload] if payload.startswith("{"):
            from everyagent.hooks import entry

            sys.exit(entry.run_notification(host, payload))


if __name__ == "__main__":
    main()
