; From a to f or j; edges lead downwards. Depth-first search finds j, and
; breadth-first search finds the nearer f.
;
;          a
;        /   \
;       b     c
;      / \   / \
;     d   e (f) g
;     |  / \  \
;     h i  (j) k

(define (problem tree)
  (:domain graph)
  (:objects a b c d e f g h i j k - node)

  (:init (at a) (entrance a)
         (edge a b) (edge a c)
         (edge b d) (edge b e)
         (edge c f) (edge c g)
         (edge d h)
         (edge e i) (edge e j)
         (edge f k)
         (= (total-cost) 0))

  (:goal (or (at f) (at j)))

  (:metric minimize (total-cost)))
