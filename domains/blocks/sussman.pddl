; The Sussman anomaly. Whichever goal is reached first by itself must be
; undone to reach the other: the shortest plan works on both at once.
;
;                   A
;     C             B
;     A  B    ->    C
;   --------      -----

(define (problem sussman)
  (:domain blocks)
  (:objects a b c - block)

  (:init (on-table a) (on c a) (clear c)
         (on-table b) (clear b)
         (arm-empty))

  (:goal (and (on a b) (on b c))))
