// The potential energy of each atom, in double precision, with a division for every pair in range.
extern "C" __global__ void lennard_jones(double* __restrict__ energies, const double* __restrict__ places, int n,
                                         double range) {
    int self = blockIdx.x * blockDim.x + threadIdx.x;
    if (self >= n) return;
    double energy = 0;
    ROLLED for (int other = 0; other < n; other++) {
        double x = places[3 * other] - places[3 * self], y = places[3 * other + 1] - places[3 * self + 1],
               z = places[3 * other + 2] - places[3 * self + 2];
        double square = x * x + y * y + z * z;
        if (other == self || square > range) continue;
        double sixth = 0.015625 / (square * square * square);
        energy += 4 * sixth * (sixth - 1);
    }
    energies[self] = energy;
}
