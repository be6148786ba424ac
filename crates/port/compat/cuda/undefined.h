// == undefined: what a port to HIP had added, and NVIDIA's GPUs do by themselves
// Serves: REDDEN_CAST REDDEN_SHIFT REDDEN_PREFERRED
#define REDDEN_CAST(T) (T)
#define REDDEN_SHIFT(...) (__VA_ARGS__)
#define REDDEN_PREFERRED
