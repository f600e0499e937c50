extends: paper-hybrid
controller:
  wiring: own_wiring.py:Smooth
attitude:
  actor_loss: own_wiring.py:small_actions
