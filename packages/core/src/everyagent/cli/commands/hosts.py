import click

from everyagent import project
from everyagent.cli.options import chosen_hosts, complete_host, json_option
from everyagent.cli.output import print_json, print_table, say
from everyagent.hosts import catalog, support_table


@click.command("hosts")
@click.argument("names", metavar="[HOST]...", nargs=-1, shell_complete=complete_host)
@json_option
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Show what each host can take from a project, and the evidence for it.

    Example: everyagent hosts codex
    """
    known = catalog.for_project(project.find_root())
    rows = [support_table.of(known.find(host_id)) for host_id in chosen_hosts(names, not names)]
    if as_json:
        print_json({"hosts": rows})
        return
    print_table(
        ["host", *support_table.FEATURES, "run on"],
        ([row.id, *row.features.values(), row.version] for row in rows),
    )
    say(f"\n{support_table.LEGEND}")
    if not names:
        return
    for row in rows:
        say(f"\n{row.name}")
        for line in [*(f"{feature}: {limit}" for feature, limit in row.limits.items()), *row.docs]:
            say(f"  {line}")
