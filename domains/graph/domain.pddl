; A walk along the edges of a directed graph.
;
; A state is just a node, so the state space is the graph itself. Use --trace
; to watch the order in which each strategy visits it.

(define (domain graph)
  (:requirements :strips :typing :disjunctive-preconditions :action-costs)
  (:types node)
  (:constants outside - node)

  (:predicates
    (at ?node - node)
    (edge ?from ?to - node)
    (entrance ?node - node))

  (:functions (total-cost))

  ; PDDL has one initial state. To offer several, start outside the graph and
  ; make the choice a step that costs nothing.
  (:action enter
    :parameters (?node - node)
    :precondition (and (at outside) (entrance ?node))
    :effect (and (not (at outside)) (at ?node)))

  (:action move
    :parameters (?from ?to - node)
    :precondition (and (at ?from) (edge ?from ?to))
    :effect (and (not (at ?from)) (at ?to)
                 (increase (total-cost) 1))))
