; Coins on a table. A move turns one of them over.
;
; The smallest useful domain: one predicate and one action. What is not
; listed as true is false, so a coin that does not show heads shows tails.

(define (domain coins)
  (:requirements :adl)
  (:types coin)

  (:predicates
    (heads ?coin - coin))

  ; Both conditions are tested before anything changes, so exactly one fires.
  (:action flip
    :parameters (?coin - coin)
    :precondition (and)
    :effect (and (when (heads ?coin) (not (heads ?coin)))
                 (when (not (heads ?coin)) (heads ?coin)))))
