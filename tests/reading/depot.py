"""A small sound task, for tests to spoil."""

from planner.reading.files import text_source
from planner.reading.tasks import read_task

DOMAIN = """\
(define (domain depot)
  (:requirements :strips :typing :fluents)
  (:types crate place - object
          dock - place)
  (:constants home - dock)
  (:predicates (at ?c - crate ?p - place)
               (road ?from ?to - place)
               (held ?c - crate)
               (free))
  (:functions (fuel) (length ?from ?to - place) - number)
  (:action carry
    :parameters (?c - crate ?from ?to - place)
    :precondition (and (at ?c ?from)
                       (road ?from ?to)
                       (not (= ?from ?to))
                       (>= (fuel) (length ?from ?to)))
    :effect (and (not (at ?c ?from))
                 (at ?c ?to)
                 (decrease (fuel) (length ?from ?to))))
  (:action lift
    :parameters (?c - crate)
    :precondition (and (free) (at ?c home))
    :effect (and (held ?c) (not (free)))))
"""
PROBLEM = """\
(define (problem one)
  (:domain depot)
  (:objects box keg - crate
            yard - place)
  (:init (at box yard)
         (at keg home)
         (road yard home)
         (free)
         (= (fuel) 5)
         (= (length yard home) 2))
  (:goal (and (held box)
              (at keg home))))
"""


def read(*edits, domain=DOMAIN, problem=PROBLEM):
    """Each edit is a pair: the first match in the domain, or else in the problem, is replaced."""
    for old, new in edits:
        assert old in domain + problem
        if old in domain:
            domain = domain.replace(old, new, 1)
        else:
            problem = problem.replace(old, new, 1)
    return read_task(text_source(domain, "domain"), text_source(problem, "problem"))


def marked(place):
    return place.source.text[place.offset : place.offset + place.length]
