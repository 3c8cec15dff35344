; Missionaries and cannibals cross a river in a boat that somebody must row.
;
; The action says only what a crossing does. That the missionaries are never
; outnumbered is a constraint: it is said once, of every state.

(define (domain missionaries)
  (:requirements :typing :negative-preconditions :equality :numeric-fluents :constraints)
  (:types bank party)

  (:predicates (boat-at ?bank - bank))

  (:functions
    (missionaries ?bank - bank)
    (cannibals ?bank - bank)
    ; A party is a load of the boat: so many of each.
    (missionaries-in ?party - party)
    (cannibals-in ?party - party))

  (:constraints
    (forall (?bank - bank)
      (always (or (= (missionaries ?bank) 0)
                  (>= (missionaries ?bank) (cannibals ?bank))))))

  (:action cross
    :parameters (?party - party ?from ?to - bank)
    :precondition (and (boat-at ?from) (not (= ?from ?to))
                       (>= (missionaries ?from) (missionaries-in ?party))
                       (>= (cannibals ?from) (cannibals-in ?party)))
    :effect (and (boat-at ?to) (not (boat-at ?from))
                 (decrease (missionaries ?from) (missionaries-in ?party))
                 (increase (missionaries ?to) (missionaries-in ?party))
                 (decrease (cannibals ?from) (cannibals-in ?party))
                 (increase (cannibals ?to) (cannibals-in ?party)))))
