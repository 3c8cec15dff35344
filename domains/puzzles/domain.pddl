; Sliding tiles, on a board of any shape. Cell p23 is in row 2, column 3.
;
; No action changes `adjacent`: it is a static predicate, by which each
; problem describes its own board.

(define (domain puzzles)
  (:requirements :strips :typing)
  (:types tile cell)

  (:predicates
    (at ?tile - tile ?cell - cell)
    (blank ?cell - cell)
    (adjacent ?from ?to - cell))

  ; The tile and the gap change places.
  (:action slide
    :parameters (?tile - tile ?from ?to - cell)
    :precondition (and (at ?tile ?from) (blank ?to) (adjacent ?from ?to))
    :effect (and (at ?tile ?to) (blank ?from)
                 (not (at ?tile ?from)) (not (blank ?to)))))
