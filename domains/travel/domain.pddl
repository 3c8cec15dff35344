; Driving between cities. The best route is the one of fewest kilometres,
; which need not be the one of fewest steps.
;
; Each drive adds its length to `total-cost`, and the problem's metric asks
; for the least total. Without that metric, every step would count as 1.

(define (domain travel)
  (:requirements :strips :typing :action-costs)
  (:types city)

  (:predicates
    (at ?city - city)
    (road ?from ?to - city))

  (:functions
    (distance ?from ?to - city)
    (total-cost))

  (:action drive
    :parameters (?from ?to - city)
    :precondition (and (at ?from) (road ?from ?to))
    :effect (and (not (at ?from)) (at ?to)
                 (increase (total-cost) (distance ?from ?to)))))
