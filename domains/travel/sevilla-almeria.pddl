; Across Andalusia, from Sevilla to Almeria. Distances are in kilometres.
;
; Textbook strategies try cities in the order in which they are declared. With
; this order, depth-first search makes a detour through Jaen.

(define (problem sevilla-almeria)
  (:domain travel)
  (:objects cordoba jaen almeria granada malaga cadiz huelva sevilla - city)

  (:init (at sevilla)
         (= (total-cost) 0)

         ; A two-way road is two facts, each with its distance.
         (road huelva sevilla)  (= (distance huelva sevilla) 94)
         (road sevilla huelva)  (= (distance sevilla huelva) 94)
         (road huelva cadiz)    (= (distance huelva cadiz) 219)
         (road cadiz huelva)    (= (distance cadiz huelva) 219)
         (road sevilla cordoba) (= (distance sevilla cordoba) 138)
         (road cordoba sevilla) (= (distance cordoba sevilla) 138)
         (road sevilla malaga)  (= (distance sevilla malaga) 218)
         (road malaga sevilla)  (= (distance malaga sevilla) 218)
         (road sevilla cadiz)   (= (distance sevilla cadiz) 125)
         (road cadiz sevilla)   (= (distance cadiz sevilla) 125)
         (road cordoba jaen)    (= (distance cordoba jaen) 104)
         (road jaen cordoba)    (= (distance jaen cordoba) 104)
         (road cordoba granada) (= (distance cordoba granada) 166)
         (road granada cordoba) (= (distance granada cordoba) 166)
         (road cordoba malaga)  (= (distance cordoba malaga) 187)
         (road malaga cordoba)  (= (distance malaga cordoba) 187)
         (road cadiz malaga)    (= (distance cadiz malaga) 265)
         (road malaga cadiz)    (= (distance malaga cadiz) 265)
         (road malaga granada)  (= (distance malaga granada) 129)
         (road granada malaga)  (= (distance granada malaga) 129)
         (road jaen granada)    (= (distance jaen granada) 99)
         (road granada jaen)    (= (distance granada jaen) 99)
         (road granada almeria) (= (distance granada almeria) 166)
         (road almeria granada) (= (distance almeria granada) 166))

  (:goal (at almeria))

  (:metric minimize (total-cost)))
