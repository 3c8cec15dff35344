; The towers of Hanoi. Move one disc at a time, never onto a smaller one.
;
; A peg counts as a support that is larger than every disc. A tower of n discs
; takes 2^n - 1 moves: a short problem can have a very long plan.

(define (domain hanoi)
  (:requirements :strips :typing)
  (:types disc peg - support)

  (:predicates
    (on ?disc - disc ?support - support)
    (clear ?support - support)
    (smaller ?disc - disc ?support - support))

  (:action move
    :parameters (?disc - disc ?from ?to - support)
    :precondition (and (on ?disc ?from) (clear ?disc) (clear ?to)
                       (smaller ?disc ?to))
    :effect (and (on ?disc ?to) (clear ?from)
                 (not (on ?disc ?from)) (not (clear ?to)))))
