; From 0 to -3.

(define (problem minus-three)
  (:domain walk)
  (:init (= (position) 0))
  (:goal (= (position) -3)))
