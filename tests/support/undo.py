"""The Undo button in a page's notice."""

from support.sample_lms import document, text_of


def undo_of(visitor, response):
    """A function that presses it, at any later time, and returns what the next page says."""
    (form,) = document(response).xpath("//*[contains(@class, 'undoable')]/form")
    return lambda: text_of(visitor.post(form.action, **dict(form.fields)))
