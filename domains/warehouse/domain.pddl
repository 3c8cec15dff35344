; Electric trolleys fetch totes along the aisles of a warehouse.
;
; A trolley holds only so much, and every metre takes one unit of its charge.
; It can be plugged in at a socket. The cost is the seconds of work, which is
; one for each metre.

(define (domain warehouse)
  (:requirements :typing :numeric-fluents :action-costs)
  (:types trolley tote bay)

  (:predicates
    (parked ?trolley - trolley ?bay - bay)
    (stored ?tote - tote ?bay - bay)
    (riding ?tote - tote ?trolley - trolley)
    (aisle ?from ?to - bay)
    (socket ?bay - bay))

  (:functions
    (metres ?from ?to - bay)
    (kilos ?tote - tote)
    (room ?trolley - trolley)
    (charge ?trolley - trolley)
    (full-charge)
    (total-cost))

  (:action roll
    :parameters (?trolley - trolley ?from ?to - bay)
    :precondition (and (parked ?trolley ?from) (aisle ?from ?to)
                       (>= (charge ?trolley) (metres ?from ?to)))
    :effect (and (not (parked ?trolley ?from)) (parked ?trolley ?to)
                 (decrease (charge ?trolley) (metres ?from ?to))
                 (increase (total-cost) (metres ?from ?to))))

  (:action lift
    :parameters (?trolley - trolley ?tote - tote ?bay - bay)
    :precondition (and (parked ?trolley ?bay) (stored ?tote ?bay)
                       (>= (room ?trolley) (kilos ?tote)))
    :effect (and (not (stored ?tote ?bay)) (riding ?tote ?trolley)
                 (decrease (room ?trolley) (kilos ?tote))
                 (increase (total-cost) 4)))

  (:action shelve
    :parameters (?trolley - trolley ?tote - tote ?bay - bay)
    :precondition (and (parked ?trolley ?bay) (riding ?tote ?trolley))
    :effect (and (not (riding ?tote ?trolley)) (stored ?tote ?bay)
                 (increase (room ?trolley) (kilos ?tote))
                 (increase (total-cost) 4)))

  (:action plug-in
    :parameters (?trolley - trolley ?bay - bay)
    :precondition (and (parked ?trolley ?bay) (socket ?bay))
    :effect (and (assign (charge ?trolley) (full-charge))
                 (increase (total-cost) 30))))
