; A board small enough to explore whole: 360 states.
;
;   _ 1 5   ->   1 2 3
;   4 3 2        4 5 _

(define (problem two-by-three)
  (:domain puzzles)
  (:objects t1 t2 t3 t4 t5 - tile
            p11 p12 p13
            p21 p22 p23 - cell)

  (:init (blank p11) (at t1 p12) (at t5 p13)
         (at t4 p21) (at t3 p22) (at t2 p23)

         ; Along the rows.
         (adjacent p11 p12) (adjacent p12 p11)
         (adjacent p12 p13) (adjacent p13 p12)
         (adjacent p21 p22) (adjacent p22 p21)
         (adjacent p22 p23) (adjacent p23 p22)

         ; Along the columns.
         (adjacent p11 p21) (adjacent p21 p11)
         (adjacent p12 p22) (adjacent p22 p12)
         (adjacent p13 p23) (adjacent p23 p13))

  (:goal (and (at t1 p11) (at t2 p12) (at t3 p13)
              (at t4 p21) (at t5 p22))))
