"""`courselens platform`: connect an LMS, and look after the connection."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from sqlalchemy import func, select

from engines.errors import UserError
from lti_tool.app.features import FEATURES
from lti_tool.cli.arguments import Number, Yes, platform_numbered
from lti_tool.cli.terminal import out
from lti_tool.core import migrations
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.platforms import Platform
from lti_tool.core.rights import Right
from lti_tool.jobs import switching
from lti_tool.lms import presets
from lti_tool.lms.connect import credential, lms_name, may_read_surveys, needs_of, survey_condition
from lti_tool.lms.consent import CALLBACK_PATH
from lti_tool.lti import addresses, tool_keys
from lti_tool.lti.dialects import DIALECTS, dialect_of
from lti_tool.lti.dynamic_registration import registration_link
from lti_tool.lti.registry import add_platform, site_address
from lti_tool.privacy.courses import erase_courses
from lti_tool.web.feature import switched_on

app = typer.Typer(no_args_is_help=True)

Site = Annotated[str, typer.Argument(help="The LMS's address, such as https://moodle.example.edu.")]
Name = Annotated[str | None, typer.Option(help="What to call it. By default, its host name.")]
_FEATURE_NAMES = [feature.name for feature in FEATURES]
Features = Annotated[list[str], typer.Argument(help=f"Any of {', '.join(_FEATURE_NAMES)}.")]


@app.command()
def link(site: Site, name: Name = None) -> None:
    """Print a link that registers CourseLens when it is pasted into the LMS. It works once, within a day."""
    migrations.upgrade()
    out.print(registration_link(site, name), soft_wrap=True)


@app.command()
def details() -> None:
    """Print what to enter in the LMS when you register CourseLens by hand."""
    lines = [
        f"Tool URL, redirection URI and content selection URL: {addresses.launch_url()}",
        f"Initiate login URL: {addresses.login_url()}",
        f"Public keyset URL: {addresses.keys_url()}",
        *(
            f"Custom parameter in Moodle: {name}={value}"
            for name, value in DIALECTS["moodle"].custom_parameters.items()
        ),
        f"JSON URL for a Canvas LTI key: {addresses.tool_url('/lti/canvas.json')}",
        f"Redirect URI for a Canvas API key: {addresses.tool_url(CALLBACK_PATH)}",
    ]
    out.print("\n".join(lines), soft_wrap=True)


@app.command()
def add(
    kind: Annotated[str, typer.Argument(help="moodle or canvas.")],
    site: Site,
    client_id: Annotated[str, typer.Option(help="The client ID that the LMS gave the tool.")],
    deployment_id: Annotated[list[str] | None, typer.Option(help="By default, that of the first launch.")] = None,
    name: Name = None,
    issuer: Annotated[str | None, typer.Option(help="The LMS's platform ID, if not the usual one.")] = None,
    auth_url: Annotated[str | None, typer.Option(help="Its authentication request URL, likewise.")] = None,
    token_url: Annotated[str | None, typer.Option(help="Its access token URL, likewise.")] = None,
    keys_url: Annotated[str | None, typer.Option(help="Its public keyset URL, likewise.")] = None,
) -> None:
    """Register an LMS by hand, once it has been given what `details` prints."""
    migrations.upgrade()
    given = {"issuer": issuer, "auth_url": auth_url, "token_url": token_url, "keys_url": keys_url}
    dialect = dialect_of(kind.lower())
    site = dialect.site_of(site_address(site))
    endpoints = replace(dialect.endpoints(site), **{field: value for field, value in given.items() if value})
    platform = add_platform(kind.lower(), site, client_id, deployment_id or (), name=name, endpoints=endpoints)
    out.print(f"{platform.site_url} is platform {platform.id}.")


@app.command()
def moodle_role() -> None:
    """Print the service account's role, as a preset file for Moodle's “Define roles”."""
    out.print(presets.moodle_role(), soft_wrap=True)


@app.command()
def moodle_plugin(
    output: Annotated[Path, typer.Option("--output", "-o", help="The zip file to write.")] = Path("courselens.zip"),
) -> None:
    """Write the optional Moodle plugin, which sets up the site by itself."""
    try:
        output.write_bytes(presets.moodle_plugin())
    except OSError as error:
        raise UserError(f"{output} could not be written: {error.strerror}.") from None
    steps = (
        f"Wrote {output}. In Moodle, install it under Site administration › Plugins › Install plugins. Then open "
        "Plugins › Local plugins › Connect CourseLens, and paste the link from “courselens platform link”."
    )
    out.print(steps, soft_wrap=True)


@app.command("list")
def list_platforms() -> None:
    """Show the registered platforms."""
    migrations.upgrade()
    query = select(Platform, func.count(Course.id)).outerjoin(Course).group_by(Platform.id).order_by(Platform.id)
    rows = db.execute(query).all()
    if not rows:
        out.print("No LMS is connected. Start with “courselens platform link”.")
    for platform, courses in rows:
        facts = {
            "Address": ", ".join([platform.site_url, *platform.aliases]),
            "Client ID": platform.client_id,
            "Deployments": ", ".join(platform.deployment_ids) or "learned at the first launch",
            credential(platform).name: "set" if platform.api_token else "not set",
            "Features": _switches(platform),
            "Surveys": _surveys(platform),
            "Courses": courses,
        } | {f"Role {role}": ", ".join(rights) or "no rights" for role, rights in platform.role_rights.items()}
        out.print(f"{platform.id}. {platform.name} ({platform.kind})")
        out.print("\n".join(f"   {label}: {fact}" for label, fact in facts.items()), soft_wrap=True)


def _switches(platform: Platform) -> str:
    on = ", ".join(feature.name for feature in switched_on(FEATURES, platform)) or "none"
    return f"{on} (switched off: {', '.join(platform.features_off)})" if platform.features_off else on


def _surveys(platform: Platform) -> str:
    if not platform.uses("comments"):
        return "not read"
    return "read" if may_read_surveys(platform) else "not read until “courselens platform allow-surveys”"


@app.command()
def disable(number: Number, features: Features) -> None:
    """Switch features off. They read and send nothing, and their stored data stays."""
    platform = platform_numbered(number)
    cancelled = [job for name in _known(features) for job in switching.switch_off(platform, name)]
    db.commit()
    out.print(f"Features of {platform.name}: {_switches(platform)}.", soft_wrap=True)
    for job in cancelled:
        title = db.get_one(Course, job.course_id).title
        out.print(f"Cancelled in {title} (course {job.course_id}): {job.step}. Tell its teachers.", soft_wrap=True)


@app.command()
def enable(number: Number, features: Features) -> None:
    """Switch features on again. Automatic passback resumes where teachers had turned it on."""
    platform = platform_numbered(number)
    before = needs_of(platform)
    for name in _known(features):
        switching.switch_on(platform, name)
    db.commit()
    out.print(f"Features of {platform.name}: {_switches(platform)}.", soft_wrap=True)
    if needs_of(platform) != before:
        out.print("That takes more rights in the LMS. Check them with “courselens doctor”.")


def _known(features: list[str]) -> list[str]:
    names = [name.lower() for name in features]
    if unknown := [name for name in names if name not in _FEATURE_NAMES]:
        raise UserError(f"There is no feature “{unknown[0]}”. Choose from {', '.join(_FEATURE_NAMES)}.")
    return names


@app.command()
def token(number: Number) -> None:
    """Store Moodle's web-service token, encrypted. It is asked for, or read from standard input."""
    platform = _platform_taking("token", number)
    platform.api_token = _secret("Token")
    db.commit()
    out.print(f"The token for {platform.name} is stored. Check it with “courselens doctor”.")


@app.command()
def api_key(number: Number, key_id: Annotated[str, typer.Argument(help="The number shown above “Show Key”.")]) -> None:
    """Store Canvas's API developer key. Its secret is asked for, or read from standard input, and encrypted."""
    platform = _platform_taking("api-key", number)
    if not key_id.isdecimal() or key_id == platform.client_id:
        raise UserError("Give the API key's ID. It is a number, and differs from the LTI key's.")
    platform.api_client_id, platform.api_token = key_id, _secret("Secret")
    db.commit()
    out.print(f"The API key for {platform.name} is stored. Check it with “courselens doctor”.")


def _platform_taking(command: str, number: int) -> Platform:
    platform = platform_numbered(number)
    if (wanted := credential(platform).command) != command:
        raise UserError(f"{platform.name} is a {lms_name(platform)}. Use “courselens platform {wanted}”.")
    return platform


def _secret(name: str) -> str:
    entered: str = typer.prompt(name, hide_input=True) if sys.stdin.isatty() else sys.stdin.read()
    if len(entered.split()) != 1:
        raise UserError(f"A {name.lower()} is one word. Copy it again from the LMS.")
    return entered.strip()


@app.command()
def alias(
    number: Number, addresses: Annotated[list[str] | None, typer.Argument(help="Leave out to clear them.")] = None
) -> None:
    """Set the other addresses at which the same LMS answers."""
    platform = platform_numbered(number)
    platform.aliases = [site_address(address) for address in addresses or ()]
    db.commit()
    out.print(f"{platform.name} is at {', '.join(platform.origins)}.")


@app.command()
def role(
    number: Number,
    role_name: Annotated[str, typer.Argument(help="The role's short name in the LMS.")],
    rights: Annotated[list[Right] | None, typer.Argument(help="Leave out to give it none.")] = None,
) -> None:
    """Say what a role may do, for an LMS that can't be asked. It applies from each person's next launch."""
    platform = platform_numbered(number)
    granted = sorted({right.value for right in rights or ()})
    platform.role_rights = {**platform.role_rights, role_name: granted}
    db.commit()
    out.print(f"{role_name}: {', '.join(granted) or 'no rights'}.")


@app.command()
def allow_surveys(
    number: Number,
    yes: Yes = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Stop reading them. What is stored stays.")] = False,
) -> None:
    """Confirm that a survey which is hidden from teachers is hidden from CourseLens too. Until then none is read."""
    platform = platform_numbered(number)
    if (condition := survey_condition(platform)) is None:
        raise UserError(f"{lms_name(platform)} says who may read its surveys, so there is nothing to confirm.")
    if not withdraw:
        out.print(condition)
        if not yes:
            typer.confirm("Is that so for every such survey?", abort=True)
    platform.surveys_confirmed_at = None if withdraw else now()
    db.commit()
    out.print(f"The surveys of {platform.name} will {'no longer' if withdraw else 'now'} be read.")


@app.command()
def remove(number: Number, yes: Yes = False) -> None:
    """Delete a platform, and all that CourseLens holds on its courses. Nothing changes in the LMS."""
    platform = platform_numbered(number)
    if not yes:
        typer.confirm(f"Delete {platform.name} and all its courses' data? This can't be undone.", abort=True)
    erase_courses(db.scalars(select(Course).filter_by(platform_id=platform.id)).all(), FEATURES)
    db.delete(platform)
    db.commit()
    out.print(f"{platform.name} is removed.")


@app.command()
def rotate_key(
    at_once: Annotated[bool, typer.Option("--now", help="Withdraw the old key at once, as it has leaked.")] = False,
) -> None:
    """Replace the tool's signing key. The two overlap, so nothing needs doing in the LMS."""
    migrations.upgrade()
    out.print(f"A new key is published. It signs from {tool_keys.rotate(at_once):%Y-%m-%d %H:%M} UTC.")
