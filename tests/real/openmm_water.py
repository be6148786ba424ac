"""OpenMM on a box of water with particle mesh Ewald: its CUDA platform, against its reference platform."""

import numpy as np
import openmm
from comparison import close, finish
from openmm import app, unit

STEPS = 10

field = app.ForceField("tip3p.xml")
water = app.Modeller(app.Topology(), [])
water.addSolvent(field, boxSize=openmm.Vec3(1.6, 1.6, 1.6))
system = field.createSystem(water.topology, app.PME, 0.7, app.HBonds, ewaldErrorTolerance=1e-4)


def simulate(platform):
    """The first energy and forces, and the last positions."""
    integrator = openmm.VerletIntegrator(0.001)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform))
    context.setPositions(water.positions)
    first = context.getState(energy=True, forces=True)
    integrator.step(STEPS)
    last = context.getState(positions=True)
    values = [first.getPotentialEnergy(), first.getForces(asNumpy=True), last.getPositions(asNumpy=True)]
    return [np.atleast_1d(value.value_in_unit_system(unit.md_unit_system)) for value in values]


want, got = simulate("Reference"), simulate("CUDA")
# The platforms choose different grids, each within the tolerance that was asked for.
close("energy", got[0], want[0], 1e-3 * np.abs(want[0]))
close("forces", got[1], want[1], 1e-3 * np.abs(want[1]).max())
close(f"positions after {STEPS} steps", got[2], want[2], 1e-4)
finish()
