; A walk on the integers. The state space is infinite.
;
; Breadth-first search and iterative deepening find any goal. Depth-first
; search steps right for ever, so give it a limit.

(define (domain walk)
  (:requirements :numeric-fluents)

  (:functions (position))

  (:action right
    :parameters ()
    :precondition (and)
    :effect (increase (position) 1))

  (:action left
    :parameters ()
    :precondition (and)
    :effect (decrease (position) 1)))
