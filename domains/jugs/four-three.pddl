; Empty jugs of 4 and 3 litres. Get exactly 2 litres into the larger.

(define (problem four-three)
  (:domain jugs)
  (:objects four three - jug)

  ; A function that is given no value is undefined, not zero.
  (:init (= (capacity four) 4)  (= (water four) 0)
         (= (capacity three) 3) (= (water three) 0))

  (:goal (= (water four) 2)))
