; Jugs with no marks on them, a tap and a drain. Measure out some water.
;
; Amounts are numeric fluents. Every action rules out the case in which it
; would change nothing, so that no step of a plan is idle.

(define (domain jugs)
  (:requirements :typing :negative-preconditions :equality :numeric-fluents)
  (:types jug)

  (:functions
    (capacity ?jug - jug)   ; never changes
    (water ?jug - jug))

  (:action fill
    :parameters (?jug - jug)
    :precondition (< (water ?jug) (capacity ?jug))
    :effect (assign (water ?jug) (capacity ?jug)))

  (:action empty
    :parameters (?jug - jug)
    :precondition (> (water ?jug) 0)
    :effect (assign (water ?jug) 0))

  ; Pour from the other jug until this one is full. Both effects read the
  ; amounts as they were before the action, so their order does not matter.
  (:action top-up
    :parameters (?jug ?from - jug)
    :precondition (and (not (= ?jug ?from))
                       (< (water ?jug) (capacity ?jug))
                       (>= (+ (water ?jug) (water ?from)) (capacity ?jug)))
    :effect (and (assign (water ?jug) (capacity ?jug))
                 (decrease (water ?from) (- (capacity ?jug) (water ?jug)))))

  ; Pour all of the other jug into this one, with room left over.
  (:action pour-into
    :parameters (?jug ?from - jug)
    :precondition (and (not (= ?jug ?from))
                       (> (water ?from) 0)
                       (< (+ (water ?jug) (water ?from)) (capacity ?jug)))
    :effect (and (increase (water ?jug) (water ?from))
                 (assign (water ?from) 0))))
