// == libraries: tests of their versions choose the code for those of ROCm 6.2
// Serves: hip{blas,solver}Version{Major,Minor} hipfftVersion{Major,Minor}
#define hipblasVersionMajor 2
#define hipblasVersionMinor 2
#define hipsolverVersionMajor 2
#define hipsolverVersionMinor 2
#define hipfftVersionMajor 1
#define hipfftVersionMinor 0
