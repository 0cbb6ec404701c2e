import io
import json
import os
import re
import shutil
import subprocess
from datetime import timedelta
from zipfile import ZipFile

import pytest

from lti_tool.core.database import now
from lti_tool.lms.connect import Need
from lti_tool.lms.moodle import needs
from lti_tool.lms.moodle.plugin import archive

DECLARATIONS = """
$constants = 'MOODLE_INTERNAL RISK_PERSONAL CONTEXT_COURSE CONTEXT_MODULE MATURITY_STABLE ANY_VERSION';
foreach (explode(' ', $constants) as $name) {
    define($name, $name);
}
$plugin = new stdClass();
foreach (['version', 'db/services', 'db/access', 'lang/en/local_courselens'] as $file) {
    require "$file.php";
}
$role = require 'db/role.php';
echo json_encode(compact('plugin', 'functions', 'services', 'capabilities', 'string', 'role'));
"""


def php(folder, *words):
    if shutil.which("php") is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PHP is not installed")
    done = subprocess.run(["php", *words], cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unpacked(folder):
    with ZipFile(io.BytesIO(archive.archive())) as zipped:
        zipped.extractall(folder)
    return folder / "courselens"


def declared(plugin):
    return json.loads(php(plugin, "-r", DECLARATIONS))


@pytest.fixture
def plugin(tmp_path):
    return unpacked(tmp_path)


def test_the_php_is_valid_and_stays_thin(plugin):
    files = sorted(plugin.rglob("*.php"))
    assert all("No syntax errors" in php(plugin, "-l", file) for file in files)
    translations = set(plugin.glob("lang/*/*")) - set(plugin.glob("lang/en/*"))
    assert sum(len(file.read_text("utf-8").splitlines()) for file in set(files) - translations) < 800


@pytest.mark.parametrize("language", ["es", "zh_cn"])
def test_a_translation_has_every_string_with_its_placeholders_and_tags(plugin, language):
    def marks(folder):
        strings = php(plugin, "-r", f"require 'lang/{folder}/local_courselens.php'; echo json_encode($string);")
        return {name: sorted(re.findall(r"<.+?>|\{\$a}", text)) for name, text in json.loads(strings).items()}

    assert marks(language) == marks("en")


def test_the_declarations_are_the_tables_in_python(plugin):
    found = declared(plugin)
    (service,) = found["services"].values()
    assert set(service["functions"]) == {*needs.FUNCTIONS, *needs.FORMER_NAMES.values(), *needs.PLUGIN_FUNCTIONS}
    assert service["restrictedusers"] == 1
    assert set(found["role"]) == {*needs.CAPABILITIES, *needs.PLUGIN_CAPABILITIES}
    assert set(found["capabilities"]) == set(needs.PLUGIN_CAPABILITIES)
    assert not any("archetypes" in capability for capability in found["capabilities"].values())
    assert {name.removeprefix("local/") for name in found["capabilities"]} <= set(found["string"])


def test_every_function_has_its_class_and_demands_a_capability_of_the_plugins(plugin):
    found = declared(plugin)
    classes = {each["classname"].rpartition("\\")[2] for each in found["functions"].values()}
    sources = {file.stem: file.read_text("utf-8") for file in (plugin / "classes/external").iterdir()}
    assert classes == set(sources)
    demand = re.compile(r"(?:require_capability\(|workshops::open\(\$workshopid, )'(local/courselens:\w+)'")
    assert {demand.search(source)[1] for source in sources.values()} == set(found["capabilities"])


def test_every_string_that_is_used_is_there(plugin):
    source = "".join(file.read_text("utf-8") for file in plugin.rglob("*.php"))
    used = re.findall(
        r"\$text\('(\w+)'|\('(\w+)', (?:'local_courselens'|self::NAME)[,)]", re.sub(r"\w+_config\(", "", source)
    )
    assert len(used) > 20
    assert {name for pair in used for name in pair if name} <= set(declared(plugin)["string"])


def test_a_later_archive_is_an_upgrade_with_what_was_added(plugin, tmp_path, monkeypatch):
    monkeypatch.setitem(needs.FUNCTIONS, "mod_wiki_read", Need("mod_wiki_read", "read wikis"))
    monkeypatch.setitem(needs.CAPABILITIES, "mod/wiki:view", Need("mod/wiki:view", "read a class's wiki \\"))
    monkeypatch.setattr(archive, "now", lambda: now() + timedelta(minutes=15))
    later = declared(unpacked(tmp_path / "later"))
    assert later["plugin"]["version"] > declared(plugin)["plugin"]["version"]
    assert "mod_wiki_read" in later["services"]["CourseLens plugin"]["functions"]
    assert later["role"]["mod/wiki:view"] == "to read a class's wiki \\"
