"""The invented class: names, and how good each student is."""

from dataclasses import dataclass
from random import Random

from sample_lms.school.records import Course, School

GIVEN_NAMES = """
Aarav Abena Adaeze Aiko Alejandro Amara Anders Anika Bao Beatriz Bilal Camille Chidi Dalia Daniyar Dmitri Eitan Elif
Émile Esi Farah Finn Giulia Hamza Hana Ilse Imani Inés Isak Jamal Ji-woo João Kaito Kalani Katya Kwame Lars Leila
Lucía Łucja Maeve Malik Mateo Mei Mihai Nadia Niamh Nikhil Noor Olu Omar Paloma Priya Rafael Rania Rohan Sanna Siobhán
Sofia Søren Tariq Thandi Tomás Uma Viktor Wanjiru Wei Ximena Yara Yusuf Zoë
"""
FAMILY_NAMES = """
Abara Achterberg Adeyemi Al-Rashid Andersson Banerjee Barros Bianchi Castellanos Çelik Chaudhry Dlamini Dubois Eriksen
Farouk Fernández Fujimoto Gallagher Georgiou Haddad Halvorsen Horváth Ibrahim Ivanova Jansen Kamau Kang Kowalczyk
Krishnan Laurent Lindqvist Mahlangu Marchetti Mensah Moreau Müller Nakamura Nasser Nguyễn Novák O'Connell Okafor
Oliveira Osei Park Petrenko Popescu Quispe Rahimi Reyes Rosenthal Sandoval Sato Sharma Tanaka Tuiasosopo Usman Valdez
Virtanen Wójcik Xu Yilmaz Zhang Zuberi
"""

DAY = 24 * 60 * 60
TERM_START = 1_788_768_000
"""A Monday morning in September 2026."""


@dataclass(frozen=True)
class Cohort:
    """The students and their abilities. Every activity draws on it, so that a strong student is strong throughout."""

    school: School
    course: Course
    ability: dict[int, float]
    """A standard score for each student's id, in order of enrolment. The last one's enrolment is suspended."""
    seed: int

    def random(self, purpose: str) -> Random:
        """A stream of its own for each part, so that adding one leaves the others as they were."""
        return Random(f"{self.seed} {purpose}")


def names(count: int, random: Random) -> list[tuple[str, str]]:
    """No name repeats until every combination has been used."""
    combinations = [(given, family) for given in GIVEN_NAMES.split() for family in FAMILY_NAMES.split()]
    random.shuffle(combinations)
    return [combinations[index % len(combinations)] for index in range(count)]
