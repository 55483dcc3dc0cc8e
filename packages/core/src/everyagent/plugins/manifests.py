"""The manifests by which a host knows our plugin, from their templates in `shared/manifests`."""

from string import Template

from everyagent import bundled
from everyagent.hosts.schema.plugin import Plugin


def render(host_id: str, plugin: Plugin, version: str, description: str) -> dict[str, str]:
    """Returns the text of each manifest, by its path in the plugin's folder."""
    values = {"id": host_id, "version": version, "description": description}
    return {
        path: Template(bundled.read(f"manifests/{name}")).substitute(values)
        for path, name in plugin.manifests.items()
    }
