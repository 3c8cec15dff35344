; The monkey and the bananas. They hang out of reach, but there is a box.
;
; An action changes only what its effects name. Nothing here says that the
; box stays put while the monkey walks: that goes without saying.

(define (domain monkey)
  (:requirements :strips :typing :negative-preconditions :equality)
  (:types thing place)

  ; Constants are objects that every problem has, so actions can name them.
  (:constants monkey box bananas - thing)

  (:predicates
    (at ?thing - thing ?place - place)
    (on-box)
    (has-bananas))

  ; A move deletes the old place as well as adding the new one.
  (:action go
    :parameters (?from ?to - place)
    :precondition (and (at monkey ?from) (not (on-box)) (not (= ?from ?to)))
    :effect (and (not (at monkey ?from)) (at monkey ?to)))

  (:action push
    :parameters (?from ?to - place)
    :precondition (and (at monkey ?from) (at box ?from)
                       (not (on-box)) (not (= ?from ?to)))
    :effect (and (not (at monkey ?from)) (at monkey ?to)
                 (not (at box ?from)) (at box ?to)))

  (:action climb-on
    :parameters (?place - place)
    :precondition (and (at monkey ?place) (at box ?place) (not (on-box)))
    :effect (on-box))

  (:action climb-off
    :parameters (?place - place)
    :precondition (and (at monkey ?place) (on-box))
    :effect (not (on-box)))

  (:action grab
    :parameters (?place - place)
    :precondition (and (at monkey ?place) (at bananas ?place)
                       (on-box) (not (has-bananas)))
    :effect (has-bananas)))
