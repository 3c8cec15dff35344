; The 15-puzzle has about 10^13 states, far too many for a blind search.
; The shortest plan has 35 moves. See manhattan.py for a heuristic.
;
;    1  6  3  8         1  2  3  4
;   10  2  7 15   ->    5  6  7  8
;   13  5  4  _         9 10 11 12
;    9 14 11 12        13 14 15  _

(define (problem fifteen)
  (:domain puzzles)
  (:objects t1 t2 t3 t4 t5 t6 t7 t8 t9 t10 t11 t12 t13 t14 t15 - tile
            p11 p12 p13 p14
            p21 p22 p23 p24
            p31 p32 p33 p34
            p41 p42 p43 p44 - cell)

  (:init (at t1 p11) (at t6 p12) (at t3 p13) (at t8 p14)
         (at t10 p21) (at t2 p22) (at t7 p23) (at t15 p24)
         (at t13 p31) (at t5 p32) (at t4 p33) (blank p34)
         (at t9 p41) (at t14 p42) (at t11 p43) (at t12 p44)

         ; Along the rows.
         (adjacent p11 p12) (adjacent p12 p11)
         (adjacent p12 p13) (adjacent p13 p12)
         (adjacent p13 p14) (adjacent p14 p13)
         (adjacent p21 p22) (adjacent p22 p21)
         (adjacent p22 p23) (adjacent p23 p22)
         (adjacent p23 p24) (adjacent p24 p23)
         (adjacent p31 p32) (adjacent p32 p31)
         (adjacent p32 p33) (adjacent p33 p32)
         (adjacent p33 p34) (adjacent p34 p33)
         (adjacent p41 p42) (adjacent p42 p41)
         (adjacent p42 p43) (adjacent p43 p42)
         (adjacent p43 p44) (adjacent p44 p43)

         ; Along the columns.
         (adjacent p11 p21) (adjacent p21 p11)
         (adjacent p12 p22) (adjacent p22 p12)
         (adjacent p13 p23) (adjacent p23 p13)
         (adjacent p14 p24) (adjacent p24 p14)
         (adjacent p21 p31) (adjacent p31 p21)
         (adjacent p22 p32) (adjacent p32 p22)
         (adjacent p23 p33) (adjacent p33 p23)
         (adjacent p24 p34) (adjacent p34 p24)
         (adjacent p31 p41) (adjacent p41 p31)
         (adjacent p32 p42) (adjacent p42 p32)
         (adjacent p33 p43) (adjacent p43 p33)
         (adjacent p34 p44) (adjacent p44 p34))

  (:goal (and (at t1 p11) (at t2 p12) (at t3 p13) (at t4 p14)
              (at t5 p21) (at t6 p22) (at t7 p23) (at t8 p24)
              (at t9 p31) (at t10 p32) (at t11 p33) (at t12 p34)
              (at t13 p41) (at t14 p42) (at t15 p43))))
