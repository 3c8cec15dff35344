; Three of each, and a boat for two. The shortest plan has 11 crossings.

(define (problem three)
  (:domain missionaries)
  (:objects left right - bank
            m mm c cc mc - party)

  (:init (boat-at left)
         (= (missionaries left) 3)  (= (cannibals left) 3)
         (= (missionaries right) 0) (= (cannibals right) 0)

         (= (missionaries-in m) 1)  (= (cannibals-in m) 0)
         (= (missionaries-in mm) 2) (= (cannibals-in mm) 0)
         (= (missionaries-in c) 0)  (= (cannibals-in c) 1)
         (= (missionaries-in cc) 0) (= (cannibals-in cc) 2)
         (= (missionaries-in mc) 1) (= (cannibals-in mc) 1))

  (:goal (and (= (missionaries left) 0) (= (cannibals left) 0))))
