; Four queens: 2 solutions.

(define (problem four)
  (:domain queens)
  (:objects c1 c2 c3 c4 - column
            r1 r2 r3 r4 - row
            d1 d2 d3 - distance)

  (:init (next c1 c2) (next c2 c3) (next c3 c4)

         ; Queens already placed are to the left, so one direction is enough.
         (apart c1 c2 d1) (apart c1 c3 d2) (apart c1 c4 d3)
         (apart c2 c3 d1) (apart c2 c4 d2)
         (apart c3 c4 d1)

         ; They may be above or below.
         (apart r1 r2 d1) (apart r1 r3 d2) (apart r1 r4 d3)
         (apart r2 r1 d1) (apart r2 r3 d1) (apart r2 r4 d2)
         (apart r3 r1 d2) (apart r3 r2 d1) (apart r3 r4 d1)
         (apart r4 r1 d3) (apart r4 r2 d2) (apart r4 r3 d1))

  (:goal (forall (?column - column) (filled ?column))))
