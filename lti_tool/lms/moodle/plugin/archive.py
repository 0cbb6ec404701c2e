"""The plugin as a zip file. Its lists of functions and capabilities are written here, from `needs`."""

import io
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lti_tool.core.database import now
from lti_tool.lms.moodle import needs

NAME = "local_courselens"
SOURCE = Path(__file__).with_name(NAME)
_MOODLE_4_5 = 2024100700
_WRITES = {
    *("local_courselens_close_workshop", "local/courselens:closeworkshop"),
    *("local_courselens_correct_workshop_grade", "local/courselens:correctgrade"),
}
_HEAD = "<?php\n// Written by “courselens platform moodle-plugin”.\ndefined('MOODLE_INTERNAL') || die();\n"


def archive() -> bytes:
    written = {"version.php": _version(now()), "db/services.php": _services(), "db/access.php": _access()}
    files = {path.relative_to(SOURCE).as_posix(): path.read_text("utf-8") for path in SOURCE.rglob("*.php")}
    files |= {name: f"{_HEAD}{body}\n" for name, body in {**written, "db/role.php": _role()}.items()}
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as zipped:
        # Moodle wants the folder to be named after the plugin, without its type.
        for name, text in sorted(files.items()):
            zipped.writestr(f"courselens/{name}", text)
            zipped.getinfo(f"courselens/{name}").external_attr = 0o100644 << 16
    return content.getvalue()


def _version(moment: datetime) -> str:
    """Moodle reads the lists again only for a higher version. So it is the date, and the hundredth of that day."""
    part = (moment.hour * 60 + moment.minute) * 100 // 1440
    return (
        f"$plugin->component = '{NAME}';\n$plugin->version = {moment:%Y%m%d}{part:02};\n"
        f"$plugin->release = {_php(version('courselens'))};\n$plugin->requires = {_MOODLE_4_5};\n"
        "$plugin->maturity = MATURITY_STABLE;\n$plugin->dependencies = ['mod_lti' => ANY_VERSION];"
    )


def _services() -> str:
    functions = {
        name: {
            "classname": f"{NAME}\\external\\{name.removeprefix(f'{NAME}_')}",
            "description": f"Lets CourseLens {need.purpose}.",
            "type": "write" if name in _WRITES else "read",
        }
        for name, need in needs.PLUGIN_FUNCTIONS.items()
    }
    # Moodle passes over a function that its version lacks.
    offered = [*needs.FUNCTIONS, *needs.FORMER_NAMES.values(), *functions]
    service = {"shortname": NAME, "enabled": 0, "restrictedusers": 1, "downloadfiles": 1, "functions": offered}
    return f"$functions = {_php(functions)};\n$services = {_php({'CourseLens plugin': service})};"


def _access() -> str:
    """No standard role gets any of them."""
    lines = (
        f"    '{name}' => ['captype' => '{'write' if name in _WRITES else 'read'}', 'riskbitmask' => RISK_PERSONAL, "
        f"'contextlevel' => CONTEXT_{'COURSE' if name.endswith(('viewrights', 'setup')) else 'MODULE'}],\n"
        for name in needs.PLUGIN_CAPABILITIES
    )
    return f"$capabilities = [\n{''.join(lines)}];"


def _role() -> str:
    capabilities = needs.CAPABILITIES | needs.PLUGIN_CAPABILITIES
    return f"return {_php({name: f'to {need.purpose}' for name, need in capabilities.items()})};"


def _php(value: object) -> str:
    if isinstance(value, dict):
        return f"[{', '.join(f'{_php(key)} => {_php(each)}' for key, each in value.items())}]"
    if isinstance(value, list):
        return f"[{', '.join(map(_php, value))}]"
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return str(value)
