"""Pages and files, as `Material`. A teacher's token sees everything, so who else may is worked out here."""

from collections.abc import Mapping
from dataclasses import replace

from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.lms.canvas.catalogue import Catalogue, is_in_dates
from lti_tool.lms.canvas.client import Client, Record, by_id
from lti_tool.lms.canvas.downloads import file_content
from lti_tool.lms.canvas.errors import ApiError
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.material import Audience, Item, MaterialKind

_MEDIA = ("image/", "audio/", "video/")


class CanvasMaterial:
    def __init__(self, client: Client) -> None:
        self._client = client

    def items(self) -> list[Item]:
        catalogue = Catalogue(self._client)
        pages = self._client.rows(Api.PAGES, key="page_id")
        files = [each for each in self._client.rows(Api.FILES) if not each["content-type"].startswith(_MEDIA)]
        folders = by_id(self._client.rows(Api.FOLDERS)) if files else {}
        placed = [(catalogue.placement("Page", each["url"]), self._page(each, catalogue)) for each in pages]
        placed += [(catalogue.placement("File", each["id"]), self._file(each, catalogue, folders)) for each in files]
        placed.sort(key=lambda pair: pair[0].position)
        return [replace(item, section=placement.module) for placement, item in placed]

    def content(self, item: Item, max_bytes: int) -> bytes | None:
        if item.kind == MaterialKind.FILE:
            is_html = item.file_name.lower().endswith((".html", ".htm"))
            return file_content(self._client, item.source, max_bytes, is_html)
        page = self._client.call(Api.PAGE, item.source)
        if not page.get("body") and page.get("block_editor_attributes"):
            raise LmsError("This page was made with Canvas's block editor, whose text CourseLens can't read.")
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

    def _is_assigned_to_all(self, page: Record) -> bool:
        try:
            dates = self._client.call(Api.PAGE_DATES, page["url"])
        except LmsNotFound:
            # A Canvas without the route can't assign pages to some students.
            return True
        except ApiError:
            return False
        return is_in_dates(dates) and not (dates.get("only_visible_to_overrides") or dates.get("overrides"))

    def _file(self, file: Record, catalogue: Catalogue, folders: Mapping[str, Record]) -> Item:
        chain, folder = [file], folders.get(str(file.get("folder_id")))
        while folder and folder not in chain:
            chain.append(folder)
            folder = folders.get(str(folder.get("parent_folder_id")))
        # Many courses hide the Files page and keep solutions there, so only a module shows that a file is for students.
        placement = catalogue.placements.get(("File", str(file["id"])))
        if any(each.get("locked") for each in chain):
            audience = Audience.HIDDEN
        else:
            audience = (
                Audience.EVERYONE
                if placement and placement.open and all(map(is_in_dates, chain))
                else Audience.RESTRICTED
            )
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
