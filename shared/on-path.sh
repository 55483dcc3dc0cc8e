# After `uv tool install`, only a host package's command is on the PATH.
program=$(command -v everyagent || { IFS=:; for bin in $PATH; do grep -ls 'from everyagent_' "$bin"/everyagent-*; done; } | head -n 1)
