"""Pages and files, as `Material`. A teacher's token sees everything, so who else may is worked out here."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from engines.messages import _
from lti_tool.core.documents.html import html_links
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.lms.canvas.catalogue import Catalogue, ModulePlacement, is_in_dates
from lti_tool.lms.canvas.client import Client, Record, by_id
from lti_tool.lms.canvas.downloads import file_content
from lti_tool.lms.canvas.errors import ApiError
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.material import MEDIA, Audience, Item, MaterialKind

_FILE_LINK = re.compile(r"(https?://[^/]+)?(?:/api/v1)?(?:/courses/\d+)?/files/(\d+)(?:[/?#]|$)")


class CanvasMaterial:
    def __init__(self, client: Client) -> None:
        self._client = client

    def items(self) -> list[Item]:
        catalogue = Catalogue(self._client)
        files = [each for each in self._client.rows(Api.FILES) if not each["content-type"].startswith(MEDIA)]
        folders = by_id(self._client.rows(Api.FOLDERS)) if files else {}
        loose = {str(each["id"]) for each in files if ("File", str(each["id"])) not in catalogue.placements}
        pages = self._client.rows(Api.PAGES, key="page_id", query={"include[]": "body"} if loose else {})
        placed = [(catalogue.placement("Page", each["url"]), self._page(each, catalogue)) for each in pages]
        # A file in no module takes its place from the first of the most open pages that link to it.
        linked: dict[str, tuple[ModulePlacement, Audience]] = {}
        for page, (placement, item) in sorted(zip(pages, placed, strict=True), key=lambda each: _openness(*each[1])):
            for file_id in loose & self._linked_files(page) if loose else ():
                linked.setdefault(file_id, (placement, item.audience))
        for file in files:
            placement = catalogue.placement("File", file["id"])
            # Many courses hide the Files page and keep solutions there, so only a module or link offers a file.
            is_offered = placement.open and str(file["id"]) not in loose
            placement, offered_to = linked.get(
                str(file["id"]), (placement, Audience.EVERYONE if is_offered else Audience.RESTRICTED)
            )
            placed.append((placement, self._file(file, offered_to, folders)))
        placed.sort(key=lambda pair: pair[0].position)
        return [replace(item, section=placement.module) for placement, item in placed]

    def content(self, item: Item, max_bytes: int) -> bytes | None:
        if item.kind == MaterialKind.FILE:
            is_html = item.file_name.lower().endswith((".html", ".htm"))
            return file_content(self._client, item.source, max_bytes, is_html)
        page = self._client.call(Api.PAGE, item.source)
        if not page.get("body") and page.get("block_editor_attributes"):
            raise LmsError(_("This page was made with Canvas's block editor, whose text CourseLens can't read."))
        body: bytes = (page.get("body") or "").encode()
        return body if len(body) <= max_bytes else None

    def _page(self, page: Record, catalogue: Catalogue) -> Item:
        if not page["published"]:
            audience = Audience.HIDDEN
        elif not (catalogue.placement("Page", page["url"]).open and self._is_assigned_to_all(page)):
            audience = Audience.RESTRICTED
        else:
            audience = Audience.EVERYONE
        url = self._client.address(f"pages/{page['url']}")
        return Item(
            f"page-{page['page_id']}", MaterialKind.PAGE, page["title"], url, audience, page["updated_at"], page["url"]
        )

    def _linked_files(self, page: Record) -> set[str]:
        body = page.get("body")
        if "body" not in page:
            with suppress(ApiError, LmsNotFound):
                body = self._client.call(Api.PAGE, page["url"]).get("body")
        links = html_links(body) if body and "/files/" in body else []
        hosts = {None, *self._client.course.platform.origins}
        return {match[2] for match in map(_FILE_LINK.match, links) if match and match[1] in hosts}

    def _is_assigned_to_all(self, page: Record) -> bool:
        try:
            dates = self._client.call(Api.PAGE_DATES, page["url"])
        except LmsNotFound:
            # A Canvas without the route can't assign pages to some students.
            return True
        except ApiError:
            return False
        return is_in_dates(dates) and not (dates.get("only_visible_to_overrides") or dates.get("overrides"))

    def _file(self, file: Record, offered_to: Audience, folders: Mapping[str, Record]) -> Item:
        chain, folder = [file], folders.get(str(file.get("folder_id")))
        while folder and folder not in chain:
            chain.append(folder)
            folder = folders.get(str(folder.get("parent_folder_id")))
        if any(each.get("locked") for each in chain):
            audience = Audience.HIDDEN
        elif offered_to == Audience.EVERYONE and not all(map(is_in_dates, chain)):
            audience = Audience.RESTRICTED
        else:
            audience = offered_to
        name, size = file["display_name"], file.get("size") or 0
        return Item(
            id=f"file-{file['id']}",
            kind=MaterialKind.FILE,
            title=name,
            url=self._client.address(f"files/{file['id']}"),
            audience=audience,
            version=f"{file['updated_at']} {size}",
            source=str(file["id"]),
            file_name=name,
            size=size,
        )


def _openness(placement: ModulePlacement, item: Item) -> tuple[int, float]:
    return list(Audience).index(item.audience), placement.position
