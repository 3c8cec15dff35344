; Empty jugs of 6 and 4 litres. There is no way to get exactly 3 litres into the larger.

(define (problem even)
  (:domain jugs)
  (:objects six four - jug)

  (:init (= (capacity six) 6)  (= (water six) 0)
         (= (capacity four) 4) (= (water four) 0))

  (:goal (= (water six) 3)))
