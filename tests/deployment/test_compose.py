"""What can be checked of the images without building them."""

import re
import tomllib

import pytest
import yaml

from lti_tool.core.settings import PREFIX, Settings
from lti_tool.jobs.broker import Queue
from support.live import ROOT
from support.university import COMPOSE

DOCKERFILE = (ROOT / "docker" / "Dockerfile").read_text()
ON_GPU = yaml.safe_load((ROOT / "docker" / "compose.gpu.yaml").read_text())["services"]


@pytest.mark.parametrize("name", COMPOSE["services"])
def test_each_service_is_checked_restarted_and_not_root(name):
    service = COMPOSE["services"][name]
    assert service["healthcheck"]["test"] and service["restart"] == "unless-stopped"
    assert service.get("user") or (
        service["image"] == "courselens" and re.search(r"^USER [1-9]", DOCKERFILE, re.MULTILINE)
    )
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))
    assert all(volume.partition(":")[0] in COMPOSE["volumes"] for volume in service.get("volumes", ()))


def test_no_secret_has_a_default_and_every_setting_exists():
    text = (ROOT / "docker" / "compose.yaml").read_text()
    assert set(re.findall(r"\$\{\w+(?:PASSWORD|KEY)(..)", text)) == {":?"}
    assert set(re.findall(rf"{PREFIX}(\w+)", text + DOCKERFILE)) <= {name.upper() for name in Settings.model_fields}


def test_every_queue_has_a_worker_and_the_gpu_goes_to_the_engines():
    workers = {name: each["command"][-1] for name, each in COMPOSE["services"].items() if "worker" in each["command"]}
    assert set(workers.values()) == set(Queue)
    assert {workers[name] for name in ON_GPU} == {Queue.ENGINES, Queue.SLOW}


@pytest.mark.parametrize(("overrides", "images"), [({}, ["courselens"]), (ON_GPU, ["courselens", "courselens-gpu"])])
def test_each_of_our_images_is_built_once_and_not_pulled(overrides, images):
    services = [each | overrides.get(name, {}) for name, each in COMPOSE["services"].items()]
    assert sorted(each["image"] for each in services if "build" in each) == images
    assert all("build" in each or each["pull_policy"] == "never" for each in services if each["image"] in images)


def test_the_image_is_given_every_file_that_it_copies():
    copied = {name for line in re.findall(r"^COPY (.*) \S+$", DOCKERFILE, re.MULTILINE) for name in line.split()}
    allowed = set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert copied == allowed >= set(wheel["packages"])
    assert all((ROOT / name).exists() for name in copied)
