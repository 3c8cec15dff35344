; Turn a tower of five blocks upside down. Each block moves once, in two steps.

(define (problem reverse)
  (:domain blocks)
  (:objects a b c d e - block)

  (:init (clear a) (on a b) (on b c) (on c d) (on d e) (on-table e)
         (arm-empty))

  (:goal (and (on e d) (on d c) (on c b) (on b a))))
