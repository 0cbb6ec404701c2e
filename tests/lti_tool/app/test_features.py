"""What every feature has. A new one fails here until it has it too."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from lti_tool.app.features import FEATURES
from lti_tool.cli.main import COMMANDS
from lti_tool.core.courses import Person
from lti_tool.core.database import Base
from lti_tool.core.rights import Right
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.queueing import KINDS
from lti_tool.web import access

ROOT = Path(__file__).parents[3]
MODULES = ("models", "pull", "fit", "jobs", "files", "wording", "views.common", "views.settings")

every_feature = pytest.mark.parametrize("feature", FEATURES, ids=lambda feature: feature.name)


@every_feature
def test_it_has_the_same_files(feature):
    assert [name for name in MODULES if not find_spec(f"lti_tool.features.{feature.name}.{name}")] == []
    for part in ("features", "commands", "methods", "benchmarks"):
        assert (ROOT / "docs" / part / f"{feature.name}.md").is_file()


@every_feature
def test_its_engine_offers_auto_first_and_can_compare(feature):
    assert import_module(f"engines.{feature.name}.records").METHODS[0] == "auto"
    assert callable(import_module(f"engines.{feature.name}.engine").compare)
    assert feature.name in COMMANDS["The engines, on files"]


@every_feature
def test_its_tables_and_jobs_carry_its_name(feature):
    own = [
        each for each in Base.registry.mappers if each.class_.__module__ == f"lti_tool.features.{feature.name}.models"
    ]
    assert {each.local_table.name.partition("_")[0] for each in own} == {feature.name}
    assert [KINDS[f"{feature.name}.{verb}"].queue for verb in ("pull", "compare")] == [Queue.LMS, Queue.SLOW]


@every_feature
def test_its_tab_is_shown_to_just_those_who_may_open_it(app, feature):
    assert {f"{feature.name}.{view}" for view in ("index", "pull", "settings")} <= set(app.view_functions)
    with app.app_context():
        needed = access.rule_of(f"{feature.name}.index").rights
    for lacking in Right:
        person = Person(active=True, rights=[right for right in Right if right != lacking])
        assert feature.is_open_to(person) == (lacking not in needed)
