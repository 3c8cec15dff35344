; Eight queens: 92 solutions.

(define (problem eight)
  (:domain queens)
  (:objects c1 c2 c3 c4 c5 c6 c7 c8 - column
            r1 r2 r3 r4 r5 r6 r7 r8 - row
            d1 d2 d3 d4 d5 d6 d7 - distance)

  (:init (next c1 c2) (next c2 c3) (next c3 c4) (next c4 c5)
         (next c5 c6) (next c6 c7) (next c7 c8)

         ; Queens already placed are to the left, so one direction is enough.
         (apart c1 c2 d1) (apart c1 c3 d2) (apart c1 c4 d3) (apart c1 c5 d4)
         (apart c1 c6 d5) (apart c1 c7 d6) (apart c1 c8 d7)
         (apart c2 c3 d1) (apart c2 c4 d2) (apart c2 c5 d3) (apart c2 c6 d4)
         (apart c2 c7 d5) (apart c2 c8 d6)
         (apart c3 c4 d1) (apart c3 c5 d2) (apart c3 c6 d3) (apart c3 c7 d4)
         (apart c3 c8 d5)
         (apart c4 c5 d1) (apart c4 c6 d2) (apart c4 c7 d3) (apart c4 c8 d4)
         (apart c5 c6 d1) (apart c5 c7 d2) (apart c5 c8 d3)
         (apart c6 c7 d1) (apart c6 c8 d2)
         (apart c7 c8 d1)

         ; They may be above or below.
         (apart r1 r2 d1) (apart r1 r3 d2) (apart r1 r4 d3) (apart r1 r5 d4)
         (apart r1 r6 d5) (apart r1 r7 d6) (apart r1 r8 d7)
         (apart r2 r1 d1) (apart r2 r3 d1) (apart r2 r4 d2) (apart r2 r5 d3)
         (apart r2 r6 d4) (apart r2 r7 d5) (apart r2 r8 d6)
         (apart r3 r1 d2) (apart r3 r2 d1) (apart r3 r4 d1) (apart r3 r5 d2)
         (apart r3 r6 d3) (apart r3 r7 d4) (apart r3 r8 d5)
         (apart r4 r1 d3) (apart r4 r2 d2) (apart r4 r3 d1) (apart r4 r5 d1)
         (apart r4 r6 d2) (apart r4 r7 d3) (apart r4 r8 d4)
         (apart r5 r1 d4) (apart r5 r2 d3) (apart r5 r3 d2) (apart r5 r4 d1)
         (apart r5 r6 d1) (apart r5 r7 d2) (apart r5 r8 d3)
         (apart r6 r1 d5) (apart r6 r2 d4) (apart r6 r3 d3) (apart r6 r4 d2)
         (apart r6 r5 d1) (apart r6 r7 d1) (apart r6 r8 d2)
         (apart r7 r1 d6) (apart r7 r2 d5) (apart r7 r3 d4) (apart r7 r4 d3)
         (apart r7 r5 d2) (apart r7 r6 d1) (apart r7 r8 d1)
         (apart r8 r1 d7) (apart r8 r2 d6) (apart r8 r3 d5) (apart r8 r4 d4)
         (apart r8 r5 d3) (apart r8 r6 d2) (apart r8 r7 d1))

  (:goal (forall (?column - column) (filled ?column))))
