"""The names in a sheet as members of the course. Only a sure match is made without showing it to the teacher."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from engines.messages import _
from lti_tool.core.rights import Role
from lti_tool.core.roster import Member
from lti_tool.core.spelling import folded, name_key, plain, written_forms

WORK, REVIEWER = "submission", "grader"
MAX_QUESTIONS = 200
_SEPARATORS = (r"[;；\n]", r"[;；\n,，、&+/]|\band\b")
"""A comma may also stand between a family name and a given name, so it is tried last."""


def name_digest(role: str, name: str) -> str:
    return hashlib.blake2b(f"{role} {name_key(name)}".encode(), digest_size=12).hexdigest()


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", plain(name)))


class Roster:
    def __init__(self, members: Sequence[Member], shows_identity: bool) -> None:
        self._shows_identity = shows_identity
        self.members = {member.id: member for member in members}
        self._namesakes = Counter(_words(member.name) for member in members)
        self._by_key: dict[str, set[Member]] = defaultdict(set)
        self._by_words: dict[frozenset[str], set[Member]] = defaultdict(set)
        self._by_word: dict[str, set[Member]] = defaultdict(set)
        for member in members:
            names = (*written_forms(member.name), self.label(member))
            for key in (*map(folded, member.identifiers), *map(name_key, names)):
                self._by_key[key].add(member)
            self._by_words[words := _words(member.name)].add(member)
            for word in words:
                self._by_word[word].add(member)

    def label(self, member: Member) -> str:
        """A name that fits nobody else."""
        shared = self._namesakes[_words(member.name)] > 1
        apart = (self._shows_identity and member.identifier) or f"id {member.id}"
        return f"{member.name} ({apart})" if shared else member.name

    def find(self, text: str, loosely: bool = False) -> list[Member]:
        """The person, or all the people, that the text names. Nobody, if any of them is in doubt."""
        for names in chain([[text]], (re.split(separator, text) for separator in _SEPARATORS)):
            fits = [self._fitting(name, loosely) for name in names if name.strip()]
            if fits and all(len(each) == 1 for each in fits):
                return list(dict.fromkeys(member for (member,) in fits))
        return []

    def _fitting(self, name: str, loosely: bool) -> set[Member]:
        if exact := self._by_key.get(folded(name)) or self._by_key.get(name_key(name)):
            return exact
        words = _words(name)
        if (fits := self._by_words.get(words, set())) or not (loosely and words):
            return fits
        return set.intersection(*(self._by_word.get(word, set()) for word in words))


@dataclass(frozen=True)
class Question:
    """Who is meant by a name in the sheet."""

    role: str
    name: str
    reviews: int
    answer: str
    note: str
    members: Sequence[Member]

    @property
    def field(self) -> str:
        return f"who-{name_digest(self.role, self.name)}"


@dataclass(frozen=True)
class Matches:
    members: Mapping[tuple[str, str], Sequence[Member]]
    """By role and name. A name that is missing is left out."""
    questions: Sequence[Question]
    unasked: int


def match(
    names: Counter[tuple[str, str]],
    roster: Roster,
    answers: Mapping[str, str],
    earlier: Mapping[str, Iterable[str]],
    teams: Mapping[str, Sequence[str]],
    own_teams: Mapping[str, Sequence[str]],
) -> Matches:
    """`earlier` has the last file's LMS ids by `name_digest`. Both kinds of team have names, by `name_key`."""
    matched: dict[tuple[str, str], Sequence[Member]] = {}
    questions: list[Question] = []
    unasked = 0
    # Reviewers come first, since they may make up the teams.
    for (role, name), count in sorted(names.items(), key=lambda each: (each[0][0], plain(each[0][1]))):
        team = name_key(name)
        listed = "; ".join(teams.get(team, ())) if role == WORK else ""
        found = roster.find(listed or name)
        if found and all(each.role == Role.STUDENT for each in found) and (role == WORK or len(found) == 1):
            matched[role, name] = found
            continue
        digest = name_digest(role, name)
        before = [roster.members[each] for each in earlier.get(digest, ()) if each in roster.members]
        teammates = [each for who in own_teams.get(team, ()) for each in matched.get((REVIEWER, who), ())]
        guesses = {
            _("As in the last file."): before,
            _("These reviewers gave it as their own team. Add anyone who sent no form."): teammates * (role == WORK),
            _("A guess: check it."): roster.find(name, loosely=True),
        }
        note, guess = next((each for each in guesses.items() if each[1] and not listed), ("", []))
        if len(questions) == MAX_QUESTIONS:
            unasked += not before
            matched |= {(role, name): before} if before else {}
            continue
        answer = answers.get(f"who-{digest}", listed or "; ".join(dict.fromkeys(map(roster.label, guess)))).strip()
        members, fault = _answered(role, answer, roster)
        questions.append(Question(role, name, count, answer, fault or (note if members == guess else ""), members))
        matched |= {(role, name): members} if members else {}
    return Matches(matched, questions, unasked)


def _answered(role: str, answer: str, roster: Roster) -> tuple[list[Member], str]:
    members = roster.find(answer, loosely=True)
    if not members:
        unknown = next((each.strip() for each in answer.split(";") if each.strip() and not roster.find(each, True)), "")
        return [], _("“{name}” fits nobody in the course, or more than one person.", name=unknown) if unknown else ""
    if role == REVIEWER and len(members) > 1:
        return [], _("A reviewer is one person.")
    if any(each.role != Role.STUDENT for each in members):
        if role == WORK:
            return [], _("Only students get a grade.")
        return members, _("This is a member of staff, so these scores count as a teacher's grades.")
    return members, ""
