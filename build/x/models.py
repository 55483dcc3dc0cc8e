"""Running a shell script beside one scripted model for each of several hosts, all in one namespace."""

import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path

import msgspec
import platformdirs

from everyagent.headless.launch import subcommand
from everyagent.hosts import catalog
from everyagent.hosts.placeholders import fill
from everyagent.verify import driver, isolated_run, session_process
from everyagent.verify.isolated_run import Request
from everyagent.verify.mock_model import Model
from everyagent.verify.model_protocols import LOOPBACK
from everyagent.verify.steps import Reply, translate
from scripts import toolbox
from tests.real.hosts import installed

Job = tuple[str, str, dict[str, str], list[tuple[int, list[Reply], bool]]]


def beside_models(repo, script, **steps):
    """Returns the script's output and each host's turns.

    In the script, `$PASS` is a loop's `--pass` options, and `$CACHE` the folder that hosts unpack into.
    """
    cache = platformdirs.user_cache_path("everyagent") / "unpacked"
    cache.mkdir(parents=True, exist_ok=True)
    programs = {name: installed(name) for name in steps}  # This may install Node too.
    env, folders, passed, models = {"CACHE": str(cache)}, [toolbox.find_node(), repo.env["PATH"]], [], []
    for name, own in steps.items():
        run, port = catalog.find(name).run, driver.free_port()
        launch = driver.Launch(programs[name], repo.root, repo.home)
        values = {"url": f"http://{LOOPBACK}:{port}", "cache": str(cache / run.program)}
        driver._write_home(run, launch, [], values)
        env |= driver._environment(run, launch, [], values)
        folders.append(launch.program.parent)
        passed += ["--pass", name, shlex.join(fill(run.args[len(subcommand(run)) :], values))]
        replies = [translate(step, run, Path(".")) for step in own]
        models.append((port, replies, any(tool.name for tool in run.tools.values())))
    env |= repo.env | {"PATH": os.pathsep.join(map(str, filter(None, folders)))}
    job = (script.replace("$PASS", shlex.join(passed)), str(repo.root), env, models)
    argv = [sys.executable, "-P", __file__]
    if prefix := isolated_run.namespace_command():
        argv = [*prefix, *argv, isolated_run.IN_NAMESPACE]
    here = {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run(argv, input=msgspec.json.encode(job), capture_output=True, env=here, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    output, turns = msgspec.json.decode(done.stdout, type=tuple[str, list[list[Request]]])
    return output, dict(zip(steps, turns, strict=True))


if __name__ == "__main__":
    script, cwd, env, wanted = msgspec.json.decode(sys.stdin.buffer.read(), type=Job)
    if sys.argv[1:]:
        session_process.enable_loopback()
    import json
    import time

    from everyagent.verify import mock_model as mm

    old = mm._Handler.send

    def send(self, status, kind="text/plain", text=""):
        if status == 429 and "PLAN" in text:
            at = int(time.time()) + int(text.split("PLAN")[1].split('"')[0])
            data = json.dumps(
                {
                    "type": "error",
                    "error": {
                        "type": "usage_limit_reached" if "responses" in self.path else "rate_limit_error",
                        "message": "The usage limit has been reached",
                        "plan_type": "plus",
                        "resets_at": at,
                    },
                }
            ).encode()
            self.send_response(429)
            for k, v in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                "anthropic-ratelimit-unified-status": "rejected",
                "anthropic-ratelimit-unified-reset": at,
                "anthropic-ratelimit-unified-representative-claim": "five_hour",
            }.items():
                self.send_header(k, str(v))
            self.end_headers()
            self.wfile.write(data)
            return
        old(self, status, kind, text)

    mm._Handler.send = send
    models = [Model(*each) for each in wanted]
    for model in models:
        threading.Thread(target=model.serve_forever, daemon=True).start()
    done = subprocess.run(
        ["sh", "-c", f"exec 2>&1; {script}"], cwd=cwd, env=env, stdout=subprocess.PIPE, text=True
    )
    turns = [[request for request in model.requests if request.turn] for model in models]
    sys.stdout.buffer.write(msgspec.json.encode((done.stdout, turns)))
