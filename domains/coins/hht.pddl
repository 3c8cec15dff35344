; Heads, heads, tails. Make all three alike.
;
; One flip does it. Can it be done in exactly three? Try --length 3 --all.

(define (problem hht)
  (:domain coins)
  (:objects c1 c2 c3 - coin)

  (:init (heads c1) (heads c2))

  (:goal (or (forall (?coin - coin) (heads ?coin))
             (forall (?coin - coin) (not (heads ?coin))))))
