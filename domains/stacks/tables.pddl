; Here the tower must stand at r.
;
;                        A
;   A                    B
;   B     C  ->          C
;   p  q  r        p  q  r

(define (problem tables)
  (:domain stacks)
  (:objects a b c - block
            p q r - place)

  (:init (on b p) (on a b) (clear a)
         (clear q)
         (on c r) (clear c))

  (:goal (and (on a b) (on b c) (on c r))))
