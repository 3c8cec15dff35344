; The tree with one more edge, from h back to d. A depth-first search that did
; not check its path would go round d and h for ever.
;
;          a
;        /   \
;       b     c
;      / \   / \
;     d   e (f) g
;     |  / \  \
;     h i  (j) k

(define (problem cyclic)
  (:domain graph)
  (:objects a b c d e f g h i j k - node)

  (:init (at a) (entrance a)
         (edge a b) (edge a c)
         (edge b d) (edge b e)
         (edge c f) (edge c g)
         (edge d h)
         (edge e i) (edge e j)
         (edge f k)
         (edge h d)
         (= (total-cost) 0))

  (:goal (or (at f) (at j)))

  (:metric minimize (total-cost)))
