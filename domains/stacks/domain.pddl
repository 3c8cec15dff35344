; Blocks on a small table, which has room for only a few stacks.
;
; A block stands on a support: another block, or one of the places. With a
; type for both, one action covers all four kinds of move.

(define (domain stacks)
  (:requirements :strips :typing :negative-preconditions :equality)
  (:types block place - support)

  (:predicates
    (on ?block - block ?support - support)
    (clear ?support - support))

  (:action move
    :parameters (?block - block ?from ?to - support)
    :precondition (and (on ?block ?from) (clear ?block) (clear ?to)
                       (not (= ?block ?to)))
    :effect (and (on ?block ?to) (clear ?from)
                 (not (on ?block ?from)) (not (clear ?to)))))
