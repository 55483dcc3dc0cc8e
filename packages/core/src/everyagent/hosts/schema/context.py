"""A descriptor's `[context]` table: how much text the host sends for each source. Sizes are in bytes."""

from everyagent.support.record import Record


class Entry(Record, frozen=True):
    """What the host adds around each file, or each item of a list."""

    frame: int = 5  # Its own words and tags.
    names: int = 1  # How often it gives the item's name, or the file's path in the project.
    full_path: bool = False  # Whether it gives the absolute path.
    description: int | None = None  # Where it cuts a description off.
    intro: int = 0  # What it says once, if there is any such item.


class Context(Record, frozen=True):
    instructions: Entry = Entry()
    rules: Entry = Entry()
    skills: Entry = Entry()
    agents: Entry = Entry()
    # The size at which it cuts off all instructions and rules together.
    text_limit: int | None = None
    # Whether the model gets the commands in its list of skills.
    lists_commands: bool = False
    # Whether that list has the skills with `disable-model-invocation` too.
    lists_manual_skills: bool = True
    # Whether it has a skill's `when_to_use`.
    lists_when_to_use: bool = False
    # The size at which the host shortens that list.
    skill_list_limit: int | None = None
    # The row that names a rule with globs at the start, if there is one.
    scoped_rules: Entry | None = None
    # Whether it loads every rule at the start, whatever the front matter says.
    loads_every_rule: bool = False
    # Whether it looks into the subfolders of every place for rules, also one that is not `nested`.
    reads_rule_subfolders: bool = False
    # Whether it takes HTML comments out of instructions.
    drops_comments: bool = False
