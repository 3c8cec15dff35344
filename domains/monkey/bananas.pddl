; The monkey, the box and the bananas start in three different places.

(define (problem bananas)
  (:domain monkey)
  (:objects loc1 loc2 loc3 loc4 - place)

  (:init (at box loc1)
         (at bananas loc3)
         (at monkey loc4))

  (:goal (has-bananas)))
