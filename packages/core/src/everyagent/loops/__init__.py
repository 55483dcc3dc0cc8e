"""`everyagent loop`: runs hosts unattended, round after round, until a command passes.

`create` and `preflight` check the options of a new loop. `runner` then repeats three steps in the loop's
`worktree`: run a host (`host_run`, with `prompt` and `sandbox`), commit its work (`commits`, `left_out`), and
check whether the work is done (`completion`, `fresh_checkout`). `scheduling` picks the next host, waits for
usage limits and decides when to give up. `store` saves every step.
"""
