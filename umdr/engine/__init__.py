"""The compiled simulator and its terminals. These names are all that the layers above the solver may use."""

from umdr.engine.arrivals import FEATURES, Stretches
from umdr.engine.decision import Choice, Decision, Glimpse, Memory, Values, Viewer, rankable_array
from umdr.engine.forking import offsets
from umdr.engine.horizon import ONLINE, STATIC, Horizon, horizon_of
from umdr.engine.layout import Layout
from umdr.engine.live_shop import LiveShop
from umdr.engine.machine_decision import MachineDecision
from umdr.engine.observing import OBSERVE_ONLY, Observations, Observer
from umdr.engine.rules.programs import RuleProgram, without_scale
from umdr.engine.simulation import Choices, Simulation
from umdr.engine.terminals.declaring import TERMINALS, Scope
from umdr.engine.terminals.loading import LANGUAGE, STATIC_TERMINALS
