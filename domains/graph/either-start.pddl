; The tree, starting from d or from e, as the planner chooses.
;
;          a
;        /   \
;       b     c
;      / \   / \
;     d   e (f) g
;     |  / \  \
;     h i  (j) k

(define (problem either-start)
  (:domain graph)
  (:objects a b c d e f g h i j k - node)

  (:init (at outside) (entrance d) (entrance e)
         (edge a b) (edge a c)
         (edge b d) (edge b e)
         (edge c f) (edge c g)
         (edge d h)
         (edge e i) (edge e j)
         (edge f k)
         (= (total-cost) 0))

  (:goal (or (at f) (at j)))

  (:metric minimize (total-cost)))
