; A mobile library calls at every village once, and comes back to its depot.
;
; This is the travelling salesman's problem: n villages have n! orders.

(define (domain tour)
  (:requirements :typing :negative-preconditions :action-costs)
  (:types village)

  (:predicates
    (at ?village - village)
    (called-at ?village - village))

  (:functions
    (kilometres ?from ?to - village)
    (total-cost))

  (:action drive
    :parameters (?from ?to - village)
    :precondition (and (at ?from) (not (called-at ?to)))
    :effect (and (not (at ?from)) (at ?to) (called-at ?to)
                 (increase (total-cost) (kilometres ?from ?to)))))
