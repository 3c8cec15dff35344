; A goal need not describe a whole state: this tower may stand anywhere.
;
;   C              A
;   A              B
;   B        ->    C
;   p  q  r

(define (problem cab)
  (:domain stacks)
  (:objects a b c - block
            p q r - place)

  (:init (on b p) (on a b) (on c a) (clear c)
         (clear q)
         (clear r))

  (:goal (and (on a b) (on b c))))
