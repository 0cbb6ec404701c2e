"""An upload's two steps: sending its files, and confirming how they were read."""

from io import BytesIO

from support.sample_lms import document


def talks(speakers):
    """A form on which each speaker rated the others' talks: 45% for the first, 55% for the second, and so on."""
    rows = [
        f"2026-10-01 10:{n}{m}:00,{reviewer.name},{speaker.name},{4 + m},{5 + m},Clear enough."
        for n, reviewer in enumerate(speakers)
        for m, speaker in enumerate(speakers)
        if n != m
    ]
    return "\n".join(["Timestamp,Your name,Presenter,Content /10,Delivery /10,Any comments?", *rows])


class Uploading:
    """`files` gives a name and a text for each field. `page` is the latest reply."""

    def __init__(self, visitor, path, files, **fields):
        self.visitor, self.path, self.files = visitor, path, files
        self._send(fields)

    def _send(self, fields):
        files = {field: (BytesIO(text.encode()), name) for field, (name, text) in self.files.items()}
        self.page = self.visitor.post(self.path, **fields, **files)
        return self

    @property
    def can_confirm(self):
        return self.page.status_code == 200 and bool(document(self.page).xpath("//button[@id='confirm']"))

    def again(self, **changes):
        (form,) = document(self.page).xpath("//main//form")
        return self._send(dict(form.form_values()) | changes)

    def confirm(self, **changes):
        return self.again(confirm="yes", **changes)
