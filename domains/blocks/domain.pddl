; The blocks world: one arm, and a table with room for every block.
;
; Plain STRIPS. `clear` and `arm-empty` could be worked out from the other
; predicates; as facts of their own they keep each precondition a simple
; list, and every action must keep them up to date.

(define (domain blocks)
  (:requirements :strips :typing)
  (:types block)

  (:predicates
    (on ?block ?below - block)
    (on-table ?block - block)
    (clear ?block - block)   ; nothing is on it, and it is not held
    (holding ?block - block)
    (arm-empty))

  (:action pick-up
    :parameters (?block - block)
    :precondition (and (on-table ?block) (clear ?block) (arm-empty))
    :effect (and (holding ?block)
                 (not (on-table ?block)) (not (clear ?block)) (not (arm-empty))))

  (:action put-down
    :parameters (?block - block)
    :precondition (holding ?block)
    :effect (and (on-table ?block) (clear ?block) (arm-empty)
                 (not (holding ?block))))

  (:action stack
    :parameters (?block ?below - block)
    :precondition (and (holding ?block) (clear ?below))
    :effect (and (on ?block ?below) (clear ?block) (arm-empty)
                 (not (holding ?block)) (not (clear ?below))))

  (:action unstack
    :parameters (?block ?below - block)
    :precondition (and (on ?block ?below) (clear ?block) (arm-empty))
    :effect (and (holding ?block) (clear ?below)
                 (not (on ?block ?below)) (not (clear ?block)) (not (arm-empty)))))
