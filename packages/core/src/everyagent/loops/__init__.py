"""`everyagent loop`: runs hosts unattended, round after round, until a command passes.

`create` checks the options of a new loop. `runner` then repeats three steps in the loop's `worktree`: run a
host (`host_run`, with `prompt` and `sandbox`), commit its work (`commits`), and check whether the work is
done (`completion`). `scheduling` picks the next host and decides when to give up. `store` saves every step.
"""
