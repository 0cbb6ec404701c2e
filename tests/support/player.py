"""A student who plays rounds through the pages."""

from urllib.parse import urlsplit

from support.sample_lms import document, text_of


class Player:
    def __init__(self, visitor):
        self.visitor, self.page = visitor, None

    def start(self, **choice):
        self.page = self.visitor.post("practice/mine/rounds", **(choice or {"mode": "now"}))
        return self

    def open(self, path):
        self.page = self.visitor.get(path)
        return self

    @property
    def text(self):
        return text_of(self.page)

    @property
    def form(self):
        """The question that waits, whether or not the last one's feedback still covers it."""
        return next(iter(document(self.page).xpath("//form[@id='answer']")), None)

    @property
    def stem(self):
        return self.form.find_class("stem")[0].text_content().strip()

    @property
    def round_path(self):
        return urlsplit(self.page.request.url).path

    def fields(self, label):
        """What the form sends with this option chosen."""
        (option,) = self.form.xpath(".//label[normalize-space() = $label]/input", label=label)
        return {"question": self.form.fields["question"], option.name: option.get("value")}

    def send(self, action=None, **fields):
        fields.setdefault("question", self.form.fields["question"] if action is None else None)
        self.page = self.visitor.post(action or self.form.action, **fields)
        return self

    def choose(self, label):
        return self.send(**self.fields(label))

    def finish(self, label="yes"):
        """Answers the rest alike, or by a function of the stem, and opens the summary. Returns the stems."""
        stems = []
        while self.form is not None:
            stems.append(self.stem)
            self.choose(label(self.stem) if callable(label) else label)
        self.open(self.round_path)
        return stems
