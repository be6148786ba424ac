// The names and texts of the status codes that everyday programs meet.
#include <cstdio>

int main() {
  const int codes[] = {0,   1,   2,   3,   4,   9,   12,  13,  17,  18,  20,  21,  26,  27,  35,  46,  52,  98,  100,
                       101, 200, 201, 209, 215, 217, 218, 301, 400, 401, 500, 600, 700, 701, 702, 704, 705, 709, 710,
                       712, 713, 714, 715, 716, 717, 718, 719, 720, 800, 801, 900, 901, 902, 903, 904, 905, 906, 907,
                       910, 999, 555};
  for (int code : codes) printf("%d %s: %s\n", code, cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
}
