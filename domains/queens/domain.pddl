; Put a queen in each column so that no two share a row or a diagonal.
;
; What matters is the final state, not the way there. Filling the columns
; from left to right gives each solution exactly one plan, so --count counts
; solutions. In any order, eight queens would have 8! plans for each.

(define (domain queens)
  (:requirements :adl)
  (:types column row - line
          distance)

  (:predicates
    (queen ?column - column ?row - row)
    (filled ?column - column)
    (next ?left ?right - column)
    (apart ?one ?other - line ?distance - distance))

  (:action place
    :parameters (?column - column ?row - row)
    :precondition (and
      ; It is this column's turn.
      (not (filled ?column))
      (forall (?left - column) (imply (next ?left ?column) (filled ?left)))
      ; No queen is in this row.
      (forall (?c - column) (not (queen ?c ?row)))
      ; None is on a diagonal: as many columns away as it is rows away.
      (forall (?c - column ?r - row ?d - distance)
        (imply (and (apart ?c ?column ?d) (apart ?r ?row ?d))
               (not (queen ?c ?r)))))
    :effect (and (queen ?column ?row) (filled ?column))))
